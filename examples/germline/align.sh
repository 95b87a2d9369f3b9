# Places each read where its first ten bases match the reference: chromosome, position, bases.
awk -v OFS='\t' '
  NR == FNR { bases[$1] = $2; next }
  FNR % 4 == 2 { for (chr in bases) if (at = index(bases[chr], substr($0, 1, 10))) print chr, at, $0 }
' "$INDEX" "$READS" > "$ALIGNED"
