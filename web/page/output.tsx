import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sleep, systemClock } from '../../shared/clock.ts';
import type { OutputChunk, OutputRead } from '../../shared/protocol/questions.ts';
import type { TryView } from '../../shared/views/page/node.ts';
import { request, urlOf } from './api.ts';
import { Choice } from './fields.tsx';

type Stream = OutputRead['stream'];

interface Tail {
  text?: string;
  /** Its start is not shown. */
  isCut?: boolean;
  error?: string;
}

interface OutputProps {
  path: string;
  entry: TryView;
  pollMs: number;
}

const MAX_BYTES = 1 << 17;

export function Output(props: OutputProps) {
  const { status, try: number } = props.entry;
  const [stream, setStream] = useState<Stream>(status === 'failed' ? 'stderr' : 'stdout');
  const streams = (['stdout', 'stderr'] as const).map((name): [Stream, string] => [name, name]);
  return (
    <section>
      <div class="line">
        <h2>Log of try {number}</h2>
        <span class="quiet grow">{status === 'running' && 'following'}</span>
        <Choice label="Stream" options={streams} value={stream} onChange={setStream} />
      </div>
      {status === 'ready' || status === 'submitted' ? (
        <p class="quiet">It has not started.</p>
      ) : (
        <Log key={stream} stream={stream} {...props} />
      )}
    </section>
  );
}

function Log({ path, entry, pollMs, stream }: OutputProps & { stream: Stream }) {
  const [{ text, isCut, error }, setTail] = useState<Tail>({});
  useEffect(() => {
    let isShown = true;
    const read = (offset: number) =>
      request<OutputChunk>(urlOf(`${path}/output`, { launch: entry.launch, stream, offset, maxBytes: MAX_BYTES }));
    const readOn = createTailReader(read);
    (async () => {
      while (isShown) {
        const news = document.hidden ? undefined : await readOn().catch(({ message }): Tail => ({ error: message }));
        if (news && isShown) setTail((tail) => ({ ...tail, error: undefined, ...news }));
        if (entry.status !== 'running' && news && !news.error) return;
        await sleep(systemClock, pollMs);
      }
    })();
    return () => {
      isShown = false;
    };
  }, [entry.status]);

  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const noteScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: HTMLElement }) => {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8;
  };
  return (
    <>
      {isCut && <p class="quiet">Only the end is shown. "headwater logs" prints all of it.</p>}
      {error && <p class="notice">{error}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard */}
      <pre class="log" role="log" aria-label={stream} tabIndex={0} ref={box} onScroll={noteScroll}>
        {text || <span class="quiet">{text === undefined ? 'Asking the site…' : `Nothing on ${stream}.`}</span>}
      </pre>
    </>
  );
}

/** Each call reads what is new. Output that grows faster than that is skipped, since only its end is shown. */
function createTailReader(read: (offset: number) => Promise<OutputChunk>): () => Promise<Tail> {
  const decoder = new TextDecoder();
  let [text, offset] = ['', -MAX_BYTES];
  return async () => {
    let chunk = await read(offset);
    if (chunk.next < chunk.size) [chunk, text] = [await read(-MAX_BYTES), ''];
    const bytes = Uint8Array.from(atob(chunk.base64), (character) => character.charCodeAt(0));
    text = (text + decoder.decode(bytes, { stream: true })).slice(-MAX_BYTES);
    offset = chunk.next;
    return { text, isCut: chunk.size > MAX_BYTES };
  };
}
