import type { VNode } from 'preact';
import type { Card } from '../../bus/views/board.ts';
import { useWidth } from './hooks.ts';
import { Empty, Panel, storyLink } from './parts.tsx';

const [HEIGHT, GROUND, RISE, STEP] = [226, 198, 118, 23];
const MOST_IN_A_PILE = 3;

const heightAt = (position: number): number => GROUND - (RISE * (1 - Math.cos(2 * Math.PI * position))) / 2;

/** The stories at one place, one above the other. */
function Pile({ cards, position, width }: { cards: Card[]; position: number; width: number }): VNode {
  const x = Math.max(19, position * width);
  const place = (at: number) => ({ transform: `translate(${x}px, ${heightAt(position) - at * STEP}px)` });
  const more = cards.length - MOST_IN_A_PILE;
  return (
    <>
      {cards.slice(0, MOST_IN_A_PILE).map(({ id, title, stage, hill }, at) => (
        <a
          key={id}
          href={storyLink(id)}
          data-stage={stage}
          style={place(at)}
          title={`${title}: ${hill?.fact}`}
          aria-label={`${id}: ${hill?.fact}`}
        >
          {id}
        </a>
      ))}
      {more > 0 && <span style={place(MOST_IN_A_PILE)}>+{more}</span>}
    </>
  );
}

function Chart({ cards }: { cards: Card[] }): VNode {
  const [frame, width] = useWidth();
  const slope = Array.from({ length: 61 }, (_, at) => `${(at / 60) * width},${heightAt(at / 60)}`).join(' ');
  const positions = [...new Set(cards.map(({ hill }) => hill?.position ?? 0))].sort();
  return (
    <div class="hill" ref={frame}>
      <svg width={width} height={HEIGHT} aria-hidden="true">
        <polygon points={slope} />
        <polyline points={slope} />
        <line x1={width / 2} x2={width / 2} y1={GROUND - RISE} y2={GROUND} />
        <text x={width / 4} y={HEIGHT - 5}>
          Working out how
        </text>
        <text x={(3 * width) / 4} y={HEIGHT - 5}>
          Getting it done
        </text>
      </svg>
      {positions.map((position) => (
        <Pile
          key={position}
          position={position}
          width={width}
          cards={cards.filter(({ hill }) => hill?.position === position)}
        />
      ))}
    </div>
  );
}

export function Hill({ cards }: { cards: Card[] }): VNode {
  const climbing = cards.filter(({ hill, stage }) => hill && stage !== 'backlog');
  return (
    <Panel title="Hill" aside="Moved only by checks and verdicts">
      {climbing.length > 0 ? (
        <Chart cards={climbing} />
      ) : (
        <Empty text="No story is under way. Ask the Manager for one, and watch it climb as its plan is settled." />
      )}
    </Panel>
  );
}
