import { App, CliCredentialsStackSynthesizer, Duration, Stack } from 'aws-cdk-lib';
import { Headwater } from '../../../dist/cdk/index.js';

// The construct in an app of a user's own, fitted to MiniStack with IAM enforced: CDK's roles cannot publish assets
// there, and its plain HTTP would be denied by the policies that insist on TLS.

const app = new App();
const stack = new Stack(app, 'Guarded', { synthesizer: new CliCredentialsStackSynthesizer() });
const sites = app.node.getContext('sites').split(',');
new Headwater(stack, 'Pipelines', {
  sites,
  triggerBuckets: ['sequencer-*', 'quiet-*'],
  silentAfter: Duration.seconds(1),
});
for (const { node, cfnResourceType = '' } of stack.node.findAll()) {
  if (/(Bucket|Queue|Topic)Policy$/.test(cfnResourceType)) node.scope.node.tryRemoveChild(node.id);
}
