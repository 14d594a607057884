import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { seatOf } from '../../bus/protocol/address.ts';
import type { Need } from '../../bus/views/needs.ts';
import { short } from '../../bus/views/text.ts';
import type { Order } from '../orders.ts';
import { Orders } from './hooks.ts';
import { Markdown } from './markdown.tsx';
import { Age, Said, storyLink, Who } from './parts.tsx';

const KINDS: Record<Need['kind'], string> = {
  permission: 'Permission',
  question: 'Question',
  merge: 'Ready to merge',
  parked: 'Parked',
  trouble: 'Trouble',
  note: 'Note',
};

export function Act({ order, label, primary }: { order: Order; label: string; primary?: boolean }): VNode {
  const give = useContext(Orders);
  const [busy, setBusy] = useState(false);
  const press = ({ detail }: MouseEvent): void => {
    // By a double click's second half, the next card may have moved under the pointer.
    if (busy || detail > 1) return;
    setBusy(true);
    void give(order).then(() => setBusy(false));
  };
  return (
    <button type="button" class={primary ? 'primary' : undefined} aria-busy={busy} onClick={press}>
      {label}
    </button>
  );
}

function Answer({ need: { id, recommended = '', options = [] } }: { need: Need }): VNode {
  const give = useContext(Orders);
  const [text, setText] = useState('');
  // Advice such as "check it yourself" is no answer to send.
  const choices = options.length > 0 ? options : [recommended];
  const submit = (event: Event): void => {
    event.preventDefault();
    void give({ do: 'answer', id, text });
  };
  return (
    <>
      <p class="hint">Recommended: {recommended}</p>
      <div class="actions">
        {choices.map((choice) => (
          <Act
            key={choice}
            order={{ do: 'answer', id, text: choice }}
            label={options.length > 0 ? choice : 'Use the recommendation'}
            primary={choice === recommended}
          />
        ))}
      </div>
      <form onSubmit={submit}>
        <input
          type="text"
          required
          aria-label={`Your answer to ${id}`}
          placeholder="Or answer in your own words"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit">Answer</button>
      </form>
    </>
  );
}

function Actions({ need, onStoryPage }: { need: Need; onStoryPage?: boolean }): VNode | null {
  const { kind, id, commit = '', next } = need;
  if (kind === 'question') return <Answer need={need} />;
  if (kind === 'trouble')
    return (
      <p class="hint">
        The clerk keeps trying. <code>quintet doctor</code> may say more.
      </p>
    );
  return (
    <>
      {kind === 'parked' && next && (
        <p class="hint">
          <Said text={next} />
        </p>
      )}
      <div class="actions">
        {kind === 'permission' && <Act order={{ do: 'answer', id, text: 'allow' }} label="Approve" primary />}
        {kind === 'permission' && <Act order={{ do: 'answer', id, text: 'deny' }} label="Deny" />}
        {kind === 'parked' && <Act order={{ do: 'resume', story: id }} label="Resume" primary />}
        {kind === 'merge' && <Act order={{ do: 'merge', story: id, commit }} label="Merge" primary />}
        {kind === 'merge' && !onStoryPage && (
          <a class="button" href={storyLink(id)}>
            Read the change
          </a>
        )}
        {kind === 'merge' && <code title="The button merges this commit and no other">{short(commit)}</code>}
      </div>
    </>
  );
}

/** A card is keyed by its commit too, so that a button never changes its meaning while it has the focus. */
export function NeedCards({ needs, onStoryPage }: { needs: Need[]; onStoryPage?: boolean }): VNode {
  return (
    <div class="need-cards">
      {needs.map((need) => (
        <article key={`${need.kind} ${need.id} ${need.commit}`} class="need" data-kind={need.kind}>
          <header>
            <strong>{KINDS[need.kind]}</strong>
            {need.story && <a href={storyLink(need.story)}>story {need.story}</a>}
            {need.kind === 'question' && <Who seat={seatOf(need.from ?? '')} />}
            <Age since={need.since} />
          </header>
          <div class="ask">
            {need.kind === 'question' ? <Markdown text={need.text} /> : (need.title ?? need.text)}
            {need.assurance && <p class="hint">{need.assurance}</p>}
          </div>
          <Actions need={need} onStoryPage={onStoryPage} />
        </article>
      ))}
    </div>
  );
}

export function Notes({ notes, unseen }: { notes: Need[]; unseen: number }): VNode {
  const earlier = unseen - notes.length;
  return (
    <div class="notes">
      <ul>
        {earlier > 0 && (
          <li class="hint">
            <Said text={`${earlier} earlier: \`quintet inbox --as human\``} />
          </li>
        )}
        {notes.map(({ id, from = '', text, since }) => (
          <li key={id}>
            <Who seat={seatOf(from)} />
            <Markdown text={text} />
            <Age since={since} />
          </li>
        ))}
      </ul>
      <Act order={{ do: 'seen', upTo: Number(notes.at(-1)?.id) }} label="Mark as read" />
    </div>
  );
}
