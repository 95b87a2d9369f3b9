# One line for each variant, with the samples that carry it.
xargs -d '\n' cat < "$CALLS" | sort -k5,5 | awk -F '\t' -v OFS='\t' '
  { variant = $1 OFS $2 OFS $3 OFS $4; carriers[variant] = carriers[variant] "," $5 }
  END { for (variant in carriers) print variant, substr(carriers[variant], 2) }
' | sort -k2,2n > "$JOINT"
