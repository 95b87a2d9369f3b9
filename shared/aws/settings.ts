// The SDK's version is pinned to one that supports Node 20, so its warning about later ones is only noise.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

/** What every client is made with. The SDK has no deadline of its own, and would wait for ever on a dead line. */
export function clientSettings(silenceMs = 10_000) {
  return {
    // With the SDK's jittered back-off, this rides out some seconds of throttling.
    maxAttempts: 5,
    requestHandler: {
      connectionTimeout: 5000,
      socketTimeout: silenceMs,
      requestTimeout: silenceMs + 120_000,
      throwOnRequestTimeout: true,
    },
    // An endpoint given by address has no host name for each bucket, and is to be used for queues as well.
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL),
    useQueueUrlAsEndpoint: false,
  };
}
