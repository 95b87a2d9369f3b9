import type { ComponentChildren } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Report } from '../../shared/views/page/report.ts';
import type { Timeline } from '../../shared/views/page/timeline.ts';
import { formatCount } from '../../shared/views/words.ts';
import { DagPicture } from '../parts/dag.tsx';
import { GridCells, GridHead } from '../parts/grid.tsx';
import { describeCoreHours, ResourceTable } from '../parts/resources.tsx';
import { RunSignals } from '../parts/signals.tsx';
import { About, Failures, Summary } from '../parts/summary.tsx';
import { spellOutControls } from '../parts/text.ts';
import { TimelineCells, TimelineHead, TimelineKey } from '../parts/timeline.tsx';
import { formatMoment } from '../parts/words.ts';

/** It holds no script and may load nothing, so it also opens where scripts are stripped, as in mail. */
export function renderReport(report: Report, css: string): string {
  spellOutControls();
  const { run, status } = report.overview;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${renderToString(<title>{`${run} ${status} · Headwater`}</title>)}
<style>${css}</style>
<body>${renderToString(<Document report={report} />)}</body>
</html>
`;
}

function Document({ report: { overview, dag, grid, timelines, resources } }: { report: Report }) {
  return (
    <main>
      <Summary overview={overview} />
      <Failures overview={overview} />
      <Section title="Tasks">
        <DagPicture dag={dag} />
      </Section>
      {grid && (
        <Section title={`By ${grid.axis}`}>
          <Table head={<GridHead grid={grid} />} rows={grid.rows.map((row) => <GridCells row={row} />)} />
        </Section>
      )}
      {timelines.map((timeline) => (
        <TimelineSection timeline={timeline} isOnlyAttempt={overview.attempt === 1} />
      ))}
      <Section title="Resources" lead={<p>{describeCoreHours(resources)}</p>}>
        <ResourceTable resources={resources} />
      </Section>
      <div class="columns">
        <About overview={overview} />
        <RunSignals signals={overview.signals} />
      </div>
      <footer class="quiet">Written by Headwater on {formatMoment(overview.nowUs)}.</footer>
    </main>
  );
}

const TITLES = { nodes: 'Timeline', tasks: 'Timeline by task', critical: 'Critical path' };

function TimelineSection({ timeline, isOnlyAttempt }: { timeline: Timeline; isOnlyAttempt: boolean }) {
  const { by, attempt, rows, total } = timeline;
  const title = isOnlyAttempt ? TITLES[by] : `${TITLES[by]}, attempt ${attempt}`;
  return (
    <Section
      title={rows.length < total ? `${title}: the first ${rows.length} of ${formatCount(total)}` : title}
      lead={<TimelineKey timeline={timeline} />}
    >
      <Table head={<TimelineHead timeline={timeline} />} rows={rows.map((row) => <TimelineCells row={row} />)} />
    </Section>
  );
}

function Section({ title, lead, children }: { title: string; lead?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      {lead}
      <div class="card">{children}</div>
    </section>
  );
}

function Table({ head, rows }: { head: ComponentChildren; rows: ComponentChildren[] }) {
  return (
    <table>
      <thead>{head}</thead>
      <tbody>
        {rows.map((cells) => (
          <tr>{cells}</tr>
        ))}
      </tbody>
    </table>
  );
}
