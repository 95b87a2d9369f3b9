import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import type { FailureView, Overview } from '../../shared/views/page/overview.ts';
import { countOf } from '../../shared/views/tally.ts';
import { formatCount, formatDuration, plural } from '../../shared/views/words.ts';
import { Link, NodeLink, PlaceContext } from './place.tsx';
import { Bar, Icon, Status, statusesIn } from './status.tsx';
import { formatMoment } from './words.ts';

/** `children` are the run's controls. */
export function Summary({ overview, children }: { overview: Overview; children?: ComponentChildren }) {
  const { run, status, isHeld, workflow, attempt, site, agent, startedUs, endedUs, nowUs, counts, notes } = overview;
  const time = formatDuration(((endedUs ?? nowUs) - startedUs) / 1000);
  return (
    <header class="summary">
      <div class="line">
        <h1>{run}</h1>
        <span class={`pill is-${status}`} role="status">
          <Status status={status} />
          {isHeld && endedUs === undefined && ', held'}
        </span>
        <span class="grow" />
        {children}
      </div>
      <p class="facts">
        <span>{workflow}</span>
        <span>attempt {attempt}</span>
        <span>
          site {site}
          {agent && `, ${agent}`}
        </span>
        <span>started {formatMoment(startedUs)}</span>
        <span>{endedUs === undefined ? `${time} so far` : `took ${time}`}</span>
      </p>
      <Bar counts={counts} />
      <Legend overview={overview} />
      {notes.length > 0 && <p class="notice">{notes.join(' ')}</p>}
    </header>
  );
}

function Legend({ overview: { counts, reused } }: { overview: Overview }) {
  const place = useContext(PlaceContext);
  const tab = place?.tab === 'samples' ? place.tab : undefined;
  return (
    <div class="legend">
      <Link to={{ status: undefined }}>
        <b>{plural(countOf(counts), 'node')}</b>
      </Link>
      {statusesIn(counts).map(([status, count]) => (
        <Link
          key={status}
          to={{ status: place?.status === status ? undefined : status, tab }}
          isCurrent={place?.status === status}
        >
          <Icon status={status} />
          <b>{formatCount(count)}</b> {status}
          {status === 'done' && reused > 0 && ` (${formatCount(reused)} reused)`}
        </Link>
      ))}
    </div>
  );
}

export function Failures({ overview: { failures, counts } }: { overview: Overview }) {
  const more = (counts.failed ?? 0) - failures.length;
  if (failures.length === 0) return null;
  return (
    <section>
      <h2>Failures</h2>
      {failures.map((failure) => (
        <Failure key={failure.node} failure={failure} />
      ))}
      {more > 0 && (
        <Link to={{ status: 'failed', tab: undefined, box: undefined }} class="quiet">
          and {formatCount(more)} more
        </Link>
      )}
    </section>
  );
}

function Failure({ failure }: { failure: FailureView }) {
  return (
    <article class="failure">
      <h3>
        <Icon status="failed" label="failed" />
        <NodeLink node={failure.node} />
        <span class="quiet">try {failure.try}</span>
      </h3>
      <p>{failure.cause}</p>
      {failure.stderr.length > 0 && <pre>{failure.stderr.join('\n')}</pre>}
    </article>
  );
}

export function About({ overview: { description, params } }: { overview: Overview }) {
  return (
    <>
      {description && (
        <section>
          <h2>About</h2>
          <p>{description}</p>
        </section>
      )}
      {params.length > 0 && (
        <section>
          <h2>Parameters</h2>
          <Pairs pairs={params} />
        </section>
      )}
    </>
  );
}

export function Pairs({ pairs }: { pairs: [ComponentChildren, ComponentChildren][] }) {
  return (
    <dl>
      {pairs.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}
