name: wordcount
description: Counts the words of a text in eight parts at once, and lists the most common.
params:
  text: { type: path, default: ../../LICENSE }
  top: { type: integer, default: 10 }
tables:
  part: { range: [0, 7] }
workdir: results/wordcount
tasks:
  words:
    each: part
    env: { PART: "{{ key }}" }
    inputs: { TEXT: "{{ params.text }}" }
    outputs: { WORDS: "words/{{ key }}.txt" }
    run: awk 'NR % 8 == ENVIRON["PART"]' < "$TEXT" | tr -cs 'A-Za-z' '\n' | tr 'A-Z' 'a-z' | sed '/^$/d' > "$WORDS"
  count:
    each: part
    inputs: { WORDS: "{{ tasks.words.outputs.WORDS }}" }
    outputs: { COUNTS: "counts/{{ key }}.txt" }
    run: sort "$WORDS" | uniq -c > "$COUNTS"
  total:
    lists: { PARTS: "{{ tasks.count.outputs.COUNTS }}" }
    outputs: { TOTALS: totals.txt }
    run: |
      xargs -d '\n' cat < "$PARTS" |
        awk '{ total[$2] += $1 } END { for (word in total) print total[word], word }' |
        sort -k1,1nr -k2 > "$TOTALS"
  top:
    env: { TOP: "{{ params.top }}" }
    inputs: { TOTALS: "{{ tasks.total.outputs.TOTALS }}" }
    outputs: { REPORT: top.txt }
    run: head -n "$TOP" "$TOTALS" | tee "$REPORT"
