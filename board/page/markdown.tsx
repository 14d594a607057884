import type { Nodes, Table } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';

/** Parsing is quadratic for some texts, so a longer one is shown as it is. */
const PARSE_LIMIT = 30_000;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

const TAGS: Partial<Record<Nodes['type'], string>> = {
  paragraph: 'p',
  blockquote: 'blockquote',
  listItem: 'li',
  emphasis: 'em',
  strong: 'strong',
  inlineCode: 'code',
  code: 'pre',
};

/** A link to the web; any other address leaves only its text. */
export function Link({ to, children }: { to: string; children: ComponentChildren }): VNode {
  if (!SAFE_LINK.test(to)) return <span>{children}</span>;
  return (
    <a href={to} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function table({ children: rows }: Table): VNode {
  const cells = rows.map((row, at) =>
    h('tr', null, ...row.children.map((cell) => h(at ? 'td' : 'th', null, draw(cell)))),
  );
  return h('table', null, h('tbody', null, ...cells));
}

/** Builds elements from the tree, and never from a string, so raw HTML stays text. An image is only linked. */
function draw(node: Nodes): ComponentChildren {
  if (node.type === 'table') return table(node);
  const inside = 'children' in node ? node.children.map(draw) : 'value' in node ? node.value : undefined;
  switch (node.type) {
    case 'heading':
      return h(`h${Math.min(6, node.depth + 2)}`, null, inside);
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{inside}</ol> : <ul>{inside}</ul>;
    case 'link':
      return <Link to={node.url}>{inside}</Link>;
    case 'image':
      return <Link to={node.url}>{node.alt || node.url}</Link>;
    case 'definition':
      return <p>{`[${node.label}]: ${node.url}`}</p>;
    case 'break':
      return <br />;
    case 'thematicBreak':
      return <hr />;
    default: {
      const tag = TAGS[node.type];
      return tag ? h(tag, null, inside) : inside;
    }
  }
}

function drawn(text: string): ComponentChildren {
  // Quotes and lists nested this deep would overflow the stack.
  if (text.length > PARSE_LIMIT || /^[\s>*+\d.)-]{400}|[*_[]{400}/m.test(text)) return <pre>{text}</pre>;
  return draw(fromMarkdown(text, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] }));
}

export function Markdown({ text }: { text: string }): VNode {
  return <div class="prose">{useMemo(() => drawn(text), [text])}</div>;
}
