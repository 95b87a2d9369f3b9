import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action } from './actions.ts';
import { request, urlOf } from './api.ts';

export interface Operator {
  path: string;
  isPast: boolean;
  onDone(): void;
}

export function Controls({ subject, actions, ...operator }: Operator & { subject: string; actions: Action[] }) {
  const [chosen, choose] = useState<Action>();
  return (
    <div class="controls">
      {actions.map((action) => (
        <button key={action.verb} type="button" disabled={operator.isPast} onClick={() => choose(action)}>
          {action.verb}
        </button>
      ))}
      {chosen && <Confirmation action={chosen} {...{ subject, operator }} onClose={() => choose(undefined)} />}
    </div>
  );
}

interface ConfirmationProps {
  action: Action;
  subject: string;
  operator: Operator;
  onClose(): void;
}

function Confirmation({ action, subject, operator, onClose }: ConfirmationProps) {
  const { verb, effect, control, flag, texts = [] } = action;
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ isBusy, error }, setSending] = useState<{ isBusy?: true; error?: string }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    const filled = [...new FormData(event.currentTarget as HTMLFormElement)].filter(([, value]) => value !== '');
    const { reason, ...more } = Object.fromEntries(filled.map(([name, value]) => [name, name === flag?.name || value]));
    setSending({ isBusy: true });
    try {
      const body = JSON.stringify({ control: { ...control, ...more }, reason });
      await request(urlOf(`${operator.path}/control`), { method: 'POST', body });
      dialog.current?.close();
      operator.onDone();
    } catch (failure) {
      setSending({ error: (failure as Error).message });
    }
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-label={`${verb}: ${subject}`}>
      <form onSubmit={send}>
        <h2>
          {verb}: {subject}
        </h2>
        <p class="quiet">{effect}</p>
        {[...texts, { name: 'reason', label: 'Reason, for the trace' }].map(({ label, ...field }) => (
          <label key={field.name}>
            {label}
            <input type="text" autocomplete="off" maxLength={1000} {...field} />
          </label>
        ))}
        {flag && (
          <label class="line">
            <input type="checkbox" name={flag.name} />
            {flag.label}
          </label>
        )}
        {error && (
          <p class="notice" role="alert">
            {error}
          </p>
        )}
        <div class="controls answers">
          <button type="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          <button type="submit" disabled={isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
