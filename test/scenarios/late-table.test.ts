import { inBothModes } from '../support/modes.ts';
import { eventually } from '../support/workspace.ts';

const [PART, WHOLE] = ['part\na\n', 'part\na\nb\n'];

inBothModes((test) => {
  test('a resume waits for a produced table of which its host shows only a part', async ({ workspace, expect }) => {
    workspace.write('whole.csv', WHOLE);
    // `disown` makes the claim of the first launch name another host.
    workspace.workflow(String.raw`
      tables:
        parts: { from: "{{ tasks.split.outputs.TABLE }}", key: part }
      tasks:
        split: { outputs: { TABLE: parts.csv }, run: 'cp whole.csv "$TABLE"' }
        disown:
          needs: [split]
          run: sed -i 's/\tlocal\t[^\t]*/\tlocal\telsewhere/' "$(dirname "$(readlink /proc/$$/fd/1)")/1"
        call: { each: parts, needs: [disown], run: test -e mended }`);
    expect((await workspace.run()).exitCode).toBe(1);
    workspace.write('mended');
    workspace.write('parts.csv', PART);

    const resume = workspace.resume();
    let said = '';
    resume.stderr.on('data', (chunk) => {
      said += chunk;
    });
    await eventually(() => expect(said).toMatch(/Waiting up to the site's grace period|Started attempt/));
    workspace.write('parts.csv', WHOLE);

    expect((await resume).exitCode, said).toBe(0);
    expect(await workspace.statuses()).toEqual({ split: 'done', disown: 'done', 'call[a]': 'done', 'call[b]': 'done' });
  });
});
