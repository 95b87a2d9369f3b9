// Preloaded into a process whose memory is measured.
process.on('exit', () => {
  require('node:fs').writeFileSync(process.env.HEADWATER_BENCH_PEAK, String(process.resourceUsage().maxRSS));
});
