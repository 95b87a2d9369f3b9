import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Range, Window } from '../../shared/views/page/window.ts';
import { InListContext } from '../parts/place.tsx';
import type { Fetched } from './api.ts';

/** As `--row` in the style sheet. */
const ROW_HEIGHT = 28;
/** Rows drawn beyond each edge, and rows fetched at a time. Three blocks are held, so a scroll seldom outruns them. */
const MARGIN = 12;
const BLOCK = 120;

/** The rows to ask the server for, and the function by which a `List` says where it has scrolled to. */
export function useRange(): [Range, (first: number) => void] {
  const [from, setFrom] = useState(0);
  return [{ from, count: BLOCK * 3 }, (first) => setFrom(Math.max(0, Math.floor(first / BLOCK) - 1) * BLOCK)];
}

interface ListProps<Data extends Window<unknown>> {
  label: string;
  fetched: Fetched<Data>;
  /** What picks the rows. When it changes, the list goes back to its top. */
  filter: unknown[];
  empty: string;
  onScroll(first: number): void;
  head(data: Data): ComponentChildren;
  cells(row: Data['rows'][number], data: Data): ComponentChildren;
}

/** A table of any length, of which only the rows in sight exist. */
export function List<Data extends Window<unknown>>(props: ListProps<Data>) {
  const { label, fetched, filter, empty, onScroll, head, cells } = props;
  const { data } = fetched;
  const scroller = useRef<HTMLElement>(null);
  const [first, setFirst] = useState(0);
  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), filter);

  function follow({ currentTarget }: { currentTarget: HTMLElement }): void {
    const index = Math.floor(currentTarget.scrollTop / ROW_HEIGHT);
    setFirst(index - (index % (MARGIN / 2)));
    onScroll(index);
  }

  const { from = 0, total = 0, rows = [] } = data ?? {};
  const start = Math.min(total, Math.max(from, first - MARGIN));
  const end = first + Math.ceil(innerHeight / ROW_HEIGHT) + MARGIN;
  const shown = rows.slice(Math.max(0, start - from), Math.max(0, end - from));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard
    <section class="list" aria-label={label} tabIndex={0} ref={scroller} onScroll={follow} onKeyDown={moveFocus}>
      {data && total > 0 && (
        <InListContext.Provider value={true}>
          <table aria-rowcount={total + 1}>
            <thead>{head(data)}</thead>
            <tbody>
              <tr key="above" style={{ height: `${start * ROW_HEIGHT}px` }} />
              {shown.map((row, index) => (
                <tr key={start + index} aria-rowindex={start + index + 2}>
                  {cells(row, data)}
                </tr>
              ))}
              <tr key="below" style={{ height: `${(total - start - shown.length) * ROW_HEIGHT}px` }} />
            </tbody>
          </table>
        </InListContext.Provider>
      )}
      {data && total === 0 && <p class="blank">{empty}</p>}
      <Pending fetched={fetched} />
    </section>
  );
}

/** What stands in for an answer that has not come. */
export function Pending({ fetched: { data, error } }: { fetched: Fetched<unknown> }) {
  return data === undefined ? <p class="blank">{error ?? 'Reading the log…'}</p> : null;
}

/** Up and Down go from row to row, Left and Right between the links of one. */
function moveFocus(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLElement;
  const row = document.activeElement?.closest('tr');
  const linksOf = (parent?: Element | null) => [...(parent?.querySelectorAll<HTMLElement>('a') ?? [])];
  const column = linksOf(row).indexOf(document.activeElement as HTMLElement);
  const top = list.querySelector('thead')?.getBoundingClientRect().bottom ?? 0;
  const inColumn = (other?: Element | null) => linksOf(other)[column] ?? linksOf(other).at(-1);
  const moves: Record<string, (() => HTMLElement | undefined) | undefined> = {
    ArrowDown: () =>
      row ? inColumn(row.nextElementSibling) : linksOf(list).find((link) => link.getBoundingClientRect().top >= top),
    ArrowUp: () => inColumn(row?.previousElementSibling),
    ArrowLeft: () => linksOf(row)[column - 1],
    ArrowRight: () => linksOf(row)[column + 1],
  };
  // A jump takes the focused row out of the page, and the keyboard would go with it.
  if (['PageDown', 'PageUp', 'Home', 'End'].includes(event.key)) list.focus();
  const target = event.altKey || event.metaKey ? undefined : moves[event.key]?.();
  if (!target) return;
  event.preventDefault();
  target.focus({ preventScroll: true });
  const { top: linkTop, bottom } = target.getBoundingClientRect();
  if (linkTop < top) list.scrollBy(0, linkTop - top - ROW_HEIGHT / 4);
  else if (bottom > list.getBoundingClientRect().bottom - ROW_HEIGHT) list.scrollBy(0, ROW_HEIGHT);
  target.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}
