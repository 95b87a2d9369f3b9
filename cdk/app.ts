import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { APP_OUTPUT, DEFAULT_STACK, sitesOf } from '../shared/aws/deployment.ts';
import { findDeployment } from '../shared/aws/stacks.ts';
import { Headwater } from './index.ts';

// The app that `npx cdk deploy` and `headwater deploy` run. It takes -c stack=NAME, -c sites=A,B and -c removeSites=C.

const app = new App();
const listed = (key: string): string[] => String(app.node.tryGetContext(key) ?? '').match(/[^,\s]+/g) ?? [];
const name: string = app.node.tryGetContext('stack') ?? (process.env.HEADWATER_STACK || DEFAULT_STACK);

// CDK names the account only if it has credentials. Without them it can synthesize, but not deploy.
const deployed = process.env.CDK_DEFAULT_ACCOUNT && (await findDeployment(name, process.env.CDK_DEFAULT_REGION));
const wanted = [...(deployed ? sitesOf(deployed) : []), ...listed('sites')];
const sites = (wanted.length > 0 ? wanted : ['default']).filter((site) => !listed('removeSites').includes(site));

const stack = new Stack(app, name, { description: 'Headwater, a serverless workflow orchestrator' });
new Headwater(stack, 'Headwater', { sites });
new CfnOutput(stack, APP_OUTPUT, { value: 'headwater deploy' });
