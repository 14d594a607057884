import type { VNode } from 'preact';
import type { StoryRow } from '../../bus/views/status.ts';
import { useReply } from './api.ts';
import { Age, Empty, Panel, StageChip, storyLink } from './parts.tsx';

export function Matches({ query, version, onPick }: { query: string; version: unknown; onPick(): void }): VNode {
  const { reply, error } = useReply<StoryRow[]>(`/stories?q=${encodeURIComponent(query)}`, version);
  return (
    <Panel title="Stories that match" aside="Newest first; Esc clears">
      {(error || reply?.length === 0) && (
        <Empty text={error ?? 'None. Try a story’s number, or fewer words of its title.'} />
      )}
      <ul class="matches">
        {reply?.map(({ id, title, stage, since }) => (
          <li key={id}>
            <a href={storyLink(id)} onClick={onPick}>
              <span class="id">{id}</span>
              <span class="title">{title}</span>
              <StageChip stage={stage} />
              <Age since={since} />
            </a>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
