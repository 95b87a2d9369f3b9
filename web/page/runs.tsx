import { useContext, useEffect } from 'preact/hooks';
import type { RunList, RunRow } from '../../shared/views/page/runs.ts';
import { formatCount, formatDuration } from '../../shared/views/words.ts';
import { Link, PlaceContext } from '../parts/place.tsx';
import { Bar, Icon, Status, Tally } from '../parts/status.tsx';
import { formatMoment } from '../parts/words.ts';
import { urlOf, useFetched, useTicks } from './api.ts';
import { Search } from './fields.tsx';
import { List, useRange } from './list.tsx';

const POLL_MS = 2000;

export function RunsPage() {
  const search = useContext(PlaceContext)?.search;
  const [range, onScroll] = useRange();
  const [ticks] = useTicks(POLL_MS);
  const fetched = useFetched<RunList>(urlOf('runs', { ...range, search }), ticks);
  const { data, error } = fetched;
  useEffect(() => {
    document.title = 'Runs · Headwater';
  }, []);
  return (
    <main class="runs">
      <header class="summary">
        <div class="line">
          <h1>Runs</h1>
          <span class="quiet grow">{data && formatCount(data.total)}</span>
          <Search label="Find a run" />
        </div>
        {data?.sites.map(({ site, agent, isWell }) => (
          <p key={site} class="line">
            <Icon status={isWell ? 'done' : 'failed'} label={isWell ? 'well' : 'in trouble'} />
            <b>{site}</b>
            <span class="quiet">{agent}</span>
          </p>
        ))}
        {data && error && <p class="notice">{error}</p>}
      </header>
      <List
        label="Runs"
        {...{ fetched, onScroll }}
        filter={[search]}
        empty={search ? 'No run matches.' : 'No runs yet. "headwater run FILE" starts one.'}
        head={() => (
          <tr>
            <th class="lane">Run</th>
            <th class="state">Status</th>
            <th>Workflow</th>
            <th class="progress">Progress</th>
            <th>Site</th>
            <th class="figure time">Attempt</th>
            <th class="figure moment">Started</th>
            <th class="figure time">Time</th>
          </tr>
        )}
        cells={(row, { nowUs }) => <Cells row={row} nowUs={nowUs} />}
      />
    </main>
  );
}

function Cells({ row, nowUs }: { row: RunRow; nowUs: number }) {
  const { run, status, workflow, counts, site, attempt, startedUs, endedUs = nowUs } = row;
  return (
    <>
      <th scope="row">
        <Link to={{ run, search: undefined }} class="name" title={run}>
          <b>{run}</b>
        </Link>
      </th>
      <td>
        <Status status={status} />
      </td>
      <td>{workflow}</td>
      <td>
        <span class="line">
          <Bar counts={counts} />
          <Tally counts={counts} />
        </span>
      </td>
      <td>{site}</td>
      <td class="figure">{attempt}</td>
      <td class="figure quiet">{formatMoment(startedUs)}</td>
      <td class="figure">{formatDuration((endedUs - startedUs) / 1000)}</td>
    </>
  );
}
