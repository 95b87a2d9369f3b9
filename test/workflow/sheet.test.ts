import { expect, test } from 'vitest';
import { readSheet } from '../../shared/workflow/sheet.ts';
import { refusalOf } from './support.ts';

const read = (text: string | Buffer) => readSheet('s.csv', Buffer.from(text));

const CLEAN = 'sample,lane,reads\n007,0,a.fq\n1e5,,b.fq\n';

test.each(
  Object.entries({
    clean: CLEAN,
    'a BOM and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'CR alone': CLEAN.replaceAll('\n', '\r'),
    semicolons: CLEAN.replaceAll(',', ';'),
    "Excel's separator line": `sep=;\n${CLEAN.replaceAll(',', ';')}`,
    tabs: CLEAN.replaceAll(',', '\t'),
    padding: CLEAN.replaceAll(',', ' ,  '),
    'quotes everywhere': CLEAN.replace(/[^,\n]+/g, '"$&"'),
    'empty rows': `\n,,\n${CLEAN.replaceAll('\n', '\n\n,,\n')}`,
    'empty columns at the end': CLEAN.replaceAll('\n', ',,\n'),
    'a title': `Run 42\n${CLEAN}`,
    'a padded title and a date': `Run 42,,\nDate:,2027-01-02,\n${CLEAN}`,
    'a title with commas over tabs': `Run 42, lanes 1, 2\n\n${CLEAN.replaceAll(',', '\t')}`,
    'a Markdown fence': `\`\`\`csv\n${CLEAN}\`\`\`\n`,
    comments: `# made by hand, again\n${CLEAN}# the end\n`,
    'the header twice': CLEAN.replace('1e5', 'sample,lane,reads\n1e5'),
    'Illumina sections': `[Header],,\nDate,1/2/2027,\n\n[Reads]\n151\n[Data],,\n${CLEAN}`,
    'Illumina version 2': `[Header]\nFileFormatVersion,2\n[Cloud_Data]\nx\ny\n[BCLConvert_Data]\n${CLEAN}[Other]\nk,v\n`,
  }),
)('a sheet with %s gives the clean table', (_, text) => {
  expect(read(text)).toMatchObject({
    columns: ['sample', 'lane', 'reads'],
    rows: [
      ['007', '0', 'a.fq'],
      ['1e5', '', 'b.fq'],
    ],
  });
});

test('cells arrive as they were written, and rows know their lines', () => {
  expect(read('id,v\n\nA," x;\t""y""\nz "\nB,5" $(disk)\n#C,#$ -q x')).toEqual({
    columns: ['id', 'v'],
    rows: [
      ['A', ' x;\t"y"\nz '],
      ['B', '5" $(disk)'],
      ['#C', '#$ -q x'],
    ],
    lines: [3, 5, 6],
  });
});

test.each([
  ['id\na;b\nc\n', [['a;b'], ['c']]],
  ['id\n"a;b"\n', [['a;b']]],
  ['id\na;b\n', [['a;b']]],
  ['id\n\na\nb\n', [['a'], ['b']]],
  ['Samples of run 42\n\nid\na\n', [['a']]],
  ['id;v\na;1,5\n', [['a', '1,5']]],
  [
    'id\tv\na\tx,y,z\nb\tx,y,z\nc\tx,y,z\n',
    [
      ['a', 'x,y,z'],
      ['b', 'x,y,z'],
      ['c', 'x,y,z'],
    ],
  ],
  [
    'id,v\na,x;y;z\nb,x;y;z\n',
    [
      ['a', 'x;y;z'],
      ['b', 'x;y;z'],
    ],
  ],
  ['id,v,w\na\n', [['a', '', '']]],
])('%j has the rows %j', (text, rows) => expect(read(text).rows).toEqual(rows));

test.each([
  ['', 's.csv: the sheet has no header'],
  [`${CLEAN}Total,1,\n`, 's.csv:4: the last row looks like a total'],
  ['[Header]\nDate,1\n', 'under [Data]'],
  ['id,v\na,1\nb,x,y\n', 's.csv:3: this row has 3 cells, and the header on line 1 has 2'],
  ['id,v\na,x,y\nb,x,y\n', 's.csv:2: this row has 3 cells'],
  ['id,v\na,1\nb,"open\nc,2\n', 's.csv:3: a quote is opened and never closed'],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'Save it as "CSV UTF-8"'],
])('%j is refused', (text, message) => expect(refusalOf(() => read(text))).toContain(message));
