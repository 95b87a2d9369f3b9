import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { NodeDetail, TryView } from '../../shared/views/page/node.ts';
import type { Explanation } from '../../shared/views/why.ts';
import { formatCount, formatDuration, QUOTE_MARK } from '../../shared/views/words.ts';
import { hashOf, Link, NodeLink } from '../parts/place.tsx';
import { Usage } from '../parts/resources.tsx';
import { Signals } from '../parts/signals.tsx';
import { Status } from '../parts/status.tsx';
import { Pairs } from '../parts/summary.tsx';
import { formatCores, formatMemory, formatMoment, formatSpan } from '../parts/words.ts';
import { nodeActions } from './actions.ts';
import { useView } from './api.ts';
import { Controls, type Operator } from './controls.tsx';
import { Pending } from './list.tsx';
import { Output } from './output.tsx';
import type { ViewProps } from './tabs.tsx';

export function NodePanel({ node, operator, ...view }: ViewProps & { node: string; operator: Operator }) {
  const { source, place, pulse } = view;
  const { data, error } = useView<NodeDetail>(source, 'node', { node });
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.focus();
    return () => void (panel.current?.contains(document.activeElement) && opener?.focus());
  }, []);
  const closeOnEscape = ({ key }: KeyboardEvent) => {
    if (key === 'Escape' && !document.querySelector('dialog')) location.assign(hashOf({ ...place, node: undefined }));
  };

  // In the past, a node may not exist yet.
  const detail = error ? undefined : data;
  return (
    <aside aria-label={`Node ${node}`} tabIndex={-1} ref={panel} onKeyDown={closeOnEscape}>
      <section>
        <div class="line">
          <h2 class="node-title">{node}</h2>
          {detail && (
            <span class={`pill is-${detail.why.status}`}>
              <Status status={detail.why.status} />
            </span>
          )}
          <span class="grow" />
          <Link to={{ node: undefined }} class="button plain">
            Close
          </Link>
        </div>
        {detail?.description && <p class="quiet">{detail.description}</p>}
        {detail ? <Why why={detail.why} /> : <Pending fetched={{ error }} />}
        {detail && <Controls {...operator} subject={node} actions={nodeActions(detail, pulse)} />}
      </section>
      {detail?.signals && (
        <section>
          <h2>Signals</h2>
          <Signals signals={detail.signals} />
        </section>
      )}
      {detail && <Tries node={node} {...view} />}
      {detail?.command && (
        <section>
          <h2>Command</h2>
          <pre class="command">{detail.command.trimEnd()}</pre>
        </section>
      )}
      {detail && detail.values.length > 0 && (
        <section class="values">
          <h2>Values</h2>
          <Pairs pairs={detail.values.map(({ kind, name, value }) => [<ValueName {...{ kind, name }} />, value])} />
        </section>
      )}
    </aside>
  );
}

function ValueName({ kind, name }: { kind: string; name: string }) {
  return (
    <>
      {name} {kind !== 'env' && kind !== 'cwd' && <small>{kind}</small>}
    </>
  );
}

function Why({ why: { headline, details, causes, causeCount } }: { why: Explanation }) {
  return (
    <article>
      <p>{headline}</p>
      <Details details={details} />
      {causes.length > 0 && <h3>{causeCount > 1 ? 'Root causes' : 'Root cause'}</h3>}
      {causes.map(({ node = '', headline, details }) => (
        <article key={headline} class="cause">
          <p>
            {node && <NodeLink node={node} />}
            {headline.slice(node.length)}
          </p>
          <Details details={details} />
        </article>
      ))}
      {causeCount > causes.length && <p class="quiet">and {formatCount(causeCount - causes.length)} more</p>}
    </article>
  );
}

/** `why` sets the end of standard error off with a bar, which a page can do better. */
function Details({ details }: { details: string[] }) {
  const stderr = details.filter((line) => line.startsWith(QUOTE_MARK)).map((line) => line.slice(QUOTE_MARK.length));
  const sentences = details.filter((line) => !line.startsWith(QUOTE_MARK));
  return (
    <>
      {sentences.length > 0 && <p class="quiet">{sentences.join(' ')}</p>}
      {stderr.length > 0 && <pre>{stderr.join('\n')}</pre>}
    </>
  );
}

function Tries({ node, timed, pulse }: ViewProps & { node: string }) {
  const fetched = useView<TryView[]>(timed, 'tries', { node });
  const [chosen, choose] = useState<number>();
  const { data: tries } = fetched;
  const shown = tries?.find(({ launch }) => launch === chosen) ?? tries?.at(-1);
  if (!tries || !shown) return <Pending fetched={fetched} />;
  return (
    <>
      <section>
        <h2>Tries</h2>
        <div class="tries">
          {tries.map((entry) => (
            <button
              key={entry.launch}
              type="button"
              aria-pressed={entry === shown}
              onClick={() => choose(entry === tries.at(-1) ? undefined : entry.launch)}
            >
              <b>Try {entry.try}</b>
              <Status status={entry.status} />
              <span class="quiet name">{entry.cause}</span>
              <span class="figure">{formatSpan(entry.runMs)}</span>
            </button>
          ))}
        </div>
        <TryFacts entry={shown} />
      </section>
      <Output key={shown.launch} path={timed.path} entry={shown} pollMs={pulse.pollMs} />
    </>
  );
}

function TryFacts({ entry }: { entry: TryView }) {
  const { attempt, job, host, startedUs, queueMs, runMs, usage, asked } = entry;
  const cores = usage?.cpuMs !== undefined && runMs ? usage.cpuMs / runMs : undefined;
  const waited = `waited ${formatSpan(queueMs)}`;
  return (
    <Pairs
      pairs={[
        ['Job', [job, host && `on ${host}`, `in attempt ${attempt}`].filter(Boolean).join(' ')],
        ['Started', startedUs ? `${formatMoment(startedUs)}, ${waited}` : `no, ${waited}`],
        ['Cores', <Usage use={{ used: cores, asked: asked.cpus }} format={formatCores} />],
        ['Memory', <Usage use={{ used: usage?.peakMemoryMb, asked: asked.memoryMb }} format={formatMemory} />],
        [
          'Time',
          <Usage use={{ used: runMs, asked: asked.timeSeconds && asked.timeSeconds * 1000 }} format={formatDuration} />,
        ],
      ]}
    />
  );
}
