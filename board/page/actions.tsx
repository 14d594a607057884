import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Order } from '../orders.ts';
import { Orders } from './hooks.ts';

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

interface ReplyProps {
  label: string;
  prompt: string;
  order(text: string): Order;
}

/** An order that carries the person's own words. */
export function Reply({ label, prompt, order }: ReplyProps): VNode {
  const give = useContext(Orders);
  const [text, setText] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    void give(order(text));
  };
  return (
    <form onSubmit={submit}>
      <input
        type="text"
        required
        aria-label={prompt}
        placeholder={prompt}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit">{label}</button>
    </form>
  );
}
