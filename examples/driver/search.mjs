import { readFileSync, writeFileSync } from 'node:fs';
import { openDriver } from 'headwater';

const number = Number(process.env.NUMBER);
const driver = openDriver();

// Each round tries four guesses at once, and the next looks closer around the best.
let best = number / 2;
for (let round = 1, spacing = number / 4; spacing > 0.005; round++, spacing /= 4) {
  const trials = [-1.5, -0.5, 0.5, 1.5].map((offset, index) => {
    const guess = best + offset * spacing;
    const file = `errors/${round}-${index}.txt`;
    const task = driver.addTask(`round${round}.guess${index}`, {
      env: { GUESS: guess, NUMBER: number },
      outputs: { ERROR: file },
      run: `awk 'BEGIN { print (ENVIRON["GUESS"] ^ 2 - ENVIRON["NUMBER"]) ^ 2 }' > "$ERROR"`,
    });
    return { guess, file, task };
  });
  await driver.waitFor(...trials.map((trial) => trial.task));

  const errorOf = (trial) => Number(readFileSync(trial.file, 'utf8'));
  best = trials.sort((a, b) => errorOf(a) - errorOf(b))[0].guess;
}

writeFileSync(process.env.ROOT, `${best}\n`);
await driver.close();
