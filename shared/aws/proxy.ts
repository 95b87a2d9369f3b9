import { type ClientRequest, Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { Agent, type AgentConnectOpts } from 'agent-base';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';

/** Sends each request directly or through a proxy, as the usual variables say. The SDK ignores them. */
export class RoutingAgent extends Agent {
  readonly #routes = new Map<string, HttpAgent>();

  constructor(private readonly settings: { keepAlive: boolean; ca?: Buffer }) {
    super(settings);
  }

  connect(request: ClientRequest, { secureEndpoint }: AgentConnectOpts): HttpAgent {
    const origin = `${secureEndpoint ? 'https' : 'http'}://${request.getHeader('host')}`;
    const route = this.#routes.get(origin) ?? this.#openRoute(origin, secureEndpoint);
    this.#routes.set(origin, route);
    return route;
  }

  #openRoute(origin: string, isSecure: boolean): HttpAgent {
    const found = getProxyForUrl(origin);
    if (!found) return new (isSecure ? HttpsAgent : HttpAgent)(this.settings);
    // To curl and the AWS CLI a bare `host:port` speaks plain HTTP, where the library gives it the request's scheme.
    const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, 'http:');
    return isSecure ? new HttpsProxyAgent(proxy, this.settings) : new HttpProxyAgent(proxy, this.settings);
  }
}
