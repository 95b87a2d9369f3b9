# Heat spreads round a ring of grid points. Each field is written whole before the meter says that it is there.
mkdir -p fields
wc -w < "$START" > fields/grid.txt
hw event ready

field=$(cat "$START")
for ((hour = 0; hour <= LAST; hour += 3)); do
  echo "$field" > "$(printf 'fields/f%03d.txt' "$hour")"
  hw meter hour "$hour"
  hw label progress "hour $hour of $LAST"
  sleep "$PACE"
  field=$(awk '{ for (i = 1; i <= NF; i++) printf "%.2f ", ($((i + NF - 2) % NF + 1) + 2 * $i + $(i % NF + 1)) / 4 }' <<< "$field")
done
