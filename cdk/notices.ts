import { Duration, Stack } from 'aws-cdk-lib';
import { ComparisonOperator, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';

export function createNotices(scope: Construct): Topic {
  const topic = new Topic(scope, 'Notices', { enforceSSL: true });
  // `enforceSSL` replaces the topic's default policy, which is what lets the account's alarms publish.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
      actions: ['sns:Publish'],
      resources: [topic.topicArn],
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
    }),
  );
  return topic;
}

/** Sweep judges every other alarm, at no cost for each site. This one is for when sweep itself fails or is not run. */
export function watchSweep(scope: Construct, sweep: IFunction, topic: Topic): void {
  sweep
    .metricErrors({ period: Duration.minutes(5), statistic: 'Minimum' })
    .createAlarm(scope, 'SweepAlarm', {
      alarmDescription: 'No sweep has succeeded for 15 minutes: timers, resends, live traces and alarms have stopped.',
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      threshold: 0,
      evaluationPeriods: 3,
      treatMissingData: TreatMissingData.BREACHING,
    })
    .addAlarmAction(new SnsAction(topic));
}
