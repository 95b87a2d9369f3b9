declare module 'proxy-from-env' {
  /** Empty for a URL that is to be reached directly. */
  export function getProxyForUrl(url: string): string;
}
