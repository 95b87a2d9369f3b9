import { useEffect, useRef, useState } from 'preact/hooks';

export type Query = Record<string, string | number | undefined>;

/** One run at one event. `version` changes whenever its views may have. */
export interface Source {
  path: string;
  at?: number;
  version: number;
}

export interface Fetched<Data> {
  data?: Data;
  error?: string;
}

export function urlOf(path: string, query: Query = {}): string {
  const search = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  return `api/${path}?${search}`;
}

export async function request<Data>(url: string, init?: RequestInit): Promise<Data> {
  const response = await fetch(url, init).catch(() => {
    throw new Error('"headwater ui" does not answer, so this may be out of date. Runs go on without it.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Asks again whenever the address or the version changes, and shows the last answer meanwhile. Only one request is
 * out at a time, so a slow view skips versions and never queues them.
 */
export function useFetched<Data>(url: string, version: number): Fetched<Data> {
  const [answer, setAnswer] = useState<Fetched<Data> & { asked?: string }>({});
  const isOut = useRef(false);
  const asked = `${version} ${url}`;
  useEffect(() => {
    if (isOut.current || answer.asked === asked) return;
    isOut.current = true;
    const settle = (news: Fetched<Data>) => {
      isOut.current = false;
      setAnswer(({ data }) => ({ data, ...news, asked }));
    };
    request<Data>(url).then(
      (data) => settle({ data }),
      (error: Error) => settle({ error: error.message }),
    );
  }, [asked, answer]);
  return answer;
}

export function useView<Data>({ path, at, version }: Source, view: string, query?: Query): Fetched<Data> {
  return useFetched(urlOf(`${path}/${view}`, { ...query, at }), version);
}

/** A number that rises at that pace while the page can be seen, and a function that raises it at once. */
export function useTicks(periodMs: number): [number, () => void] {
  const [ticks, setTicks] = useState(0);
  const tick = () => setTicks((count) => count + 1);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || tick(), periodMs);
    return () => clearInterval(timer);
  }, [periodMs]);
  return [ticks, tick];
}
