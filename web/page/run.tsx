import { useEffect, useState } from 'preact/hooks';
import type { RunPulse } from '../../cli/pages/views.ts';
import { Link, type Place } from '../parts/place.tsx';
import { RunSignals } from '../parts/signals.tsx';
import { About, Failures, Summary } from '../parts/summary.tsx';
import { runActions } from './actions.ts';
import { type Source, urlOf, useFetched, useTicks } from './api.ts';
import { Controls } from './controls.tsx';
import { Pending } from './list.tsx';
import { NodePanel } from './node.tsx';
import { Slider } from './slider.tsx';
import { TABS } from './tabs.tsx';

/** An ended run changes only if someone resumes it. */
const IDLE_POLL_MS = 2000;

export function RunPage({ run, place }: { run: string; place: Place }) {
  const path = `runs/${encodeURIComponent(run)}`;
  const [at, setAt] = useState<number>();
  const [periodMs, setPeriodMs] = useState(IDLE_POLL_MS);
  const [ticks, refresh] = useTicks(periodMs);
  const fetched = useFetched<RunPulse>(urlOf(path, { at }), ticks);
  const { data: pulse, error } = fetched;
  useEffect(() => {
    if (!pulse) return;
    document.title = `${run} ${pulse.status} · Headwater`;
    setPeriodMs(Math.max(pulse.pollMs, pulse.endedUs === undefined ? 0 : IDLE_POLL_MS));
  }, [pulse?.status]);
  if (!pulse) return <Pending fetched={fetched} />;

  const isPast = pulse.moment !== undefined;
  const source: Source = { path, at: isPast ? pulse.at : undefined, version: pulse.at };
  // Times grow while a run is live, even if nothing happens.
  const timed = isPast || pulse.endedUs !== undefined ? source : { ...source, version: pulse.nowUs };
  const shown = TABS.find(({ tab }) => tab === place.tab) ?? TABS[0];
  const operator = { path, isPast, onDone: refresh };
  return (
    <main class="run">
      <Summary overview={pulse}>
        <Controls {...operator} subject={`run ${run}`} actions={runActions(pulse)} />
        <a class="button" href={urlOf(`${path}/trace.tsv`, { attempt: pulse.attempt })} download={`${run}.trace.tsv`}>
          Trace
        </a>
      </Summary>
      <div class="work">
        <nav class="tabs" aria-label="Views">
          {TABS.map(({ tab, title }) => (
            <Link key={title} to={{ tab, search: undefined }} isCurrent={tab === shown.tab}>
              {title}
            </Link>
          ))}
        </nav>
        <shown.View {...{ source, timed, place, pulse }} />
      </div>
      {place.node === undefined ? (
        <aside aria-label="The run">
          <Failures overview={pulse} />
          <RunSignals signals={pulse.signals} />
          <About overview={pulse} />
        </aside>
      ) : (
        <NodePanel key={place.node} node={place.node} {...{ source, timed, place, pulse, operator }} />
      )}
      <Slider {...{ pulse, at, error }} onChange={setAt} />
    </main>
  );
}
