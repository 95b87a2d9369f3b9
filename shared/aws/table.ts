import {
  type AttributeValue,
  ConditionalCheckFailedException,
  type DynamoDBClient,
  QueryCommand,
  type QueryCommandInput,
} from '@aws-sdk/client-dynamodb';

export interface Table {
  dynamo: DynamoDBClient;
  name: string;
}

export type Item = Record<string, AttributeValue>;

/** Every page of a strongly consistent query. */
export async function* queryPages(table: Table, query: Omit<QueryCommandInput, 'TableName'>): AsyncIterable<Item[]> {
  let ExclusiveStartKey: Item | undefined;
  do {
    const page = await table.dynamo.send(
      new QueryCommand({ ...query, TableName: table.name, ConsistentRead: true, ExclusiveStartKey }),
    );
    if (page.Items?.length) yield page.Items;
    ExclusiveStartKey = page.LastEvaluatedKey;
  } while (ExclusiveStartKey);
}

/** Gives the refusal if the write's condition did not hold. */
export async function conditionally(write: Promise<unknown>): Promise<ConditionalCheckFailedException | undefined> {
  try {
    await write;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return error;
    throw error;
  }
}
