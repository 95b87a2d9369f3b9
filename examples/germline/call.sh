# Lists each base that differs from the reference in at least $DEPTH reads.
awk -v OFS='\t' '
  $1 != ENVIRON["CHR"] { next }
  NR == FNR { reference = $2; next }
  {
    for (i = 0; i < length($3); i++) {
      expected = substr(reference, $2 + i, 1)
      found = substr($3, i + 1, 1)
      if (found != expected) depth[$1 OFS ($2 + i) OFS expected OFS found]++
    }
  }
  END { for (variant in depth) if (depth[variant] >= ENVIRON["DEPTH"] + 0) print variant, ENVIRON["SAMPLE"] }
' "$INDEX" "$ALIGNED" | sort -k2,2n > "$CALLS"
