#!/bin/bash
source "$INCLUDES/head.sh"
ecflow_client --label=phase "reading the day's" '"analysis"'
ecflow_client --event=ready
test -e "$ANALYSIS"
ecflow_client --meter=hour 12
source "$INCLUDES/tail.sh"
