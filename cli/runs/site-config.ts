import { defaultSiteConfig, type SiteConfig } from '../../agent/site/config.ts';
import type { RunOptions } from '../../shared/protocol/commands.ts';

export async function siteConfigOf({ config }: RunOptions): Promise<SiteConfig> {
  return config ? (await import('../../agent/site/read.ts')).readSiteFile(config) : defaultSiteConfig;
}
