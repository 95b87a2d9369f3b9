import { DeleteItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { conditionally, queryPages, type Table } from './table.ts';

/** The entries of one kind in the index table, by name. A version keeps a late writer from undoing a newer one. */
export interface Shelf<Value> {
  all(): Promise<Value[]>;
  /** Does nothing if a higher version is there. */
  put(name: string, value: Value, version: number): Promise<void>;
  /** Does nothing if another version is there. */
  remove(name: string, version: number): Promise<void>;
}

export function shelf<Value>(table: Table, kind: string): Shelf<Value> {
  const keyOf = (name: string) => ({ kind: { S: kind }, name: { S: name } });
  const onlyIf = (condition: string, version: number) => ({
    TableName: table.name,
    ConditionExpression: condition,
    ExpressionAttributeNames: { '#version': 'version' },
    ExpressionAttributeValues: { ':version': { N: String(version) } },
  });
  return {
    async all() {
      const values: Value[] = [];
      const query = {
        KeyConditionExpression: '#kind = :kind',
        ExpressionAttributeNames: { '#kind': 'kind' },
        ExpressionAttributeValues: { ':kind': { S: kind } },
      };
      for await (const page of queryPages(table, query)) {
        for (const item of page) values.push(JSON.parse(item.json?.S ?? ''));
      }
      return values;
    },
    async put(name, value, version) {
      const Item = { ...keyOf(name), version: { N: String(version) }, json: { S: JSON.stringify(value) } };
      const condition = onlyIf('attribute_not_exists(#version) OR #version <= :version', version);
      await conditionally(table.dynamo.send(new PutItemCommand({ ...condition, Item })));
    },
    async remove(name, version) {
      const condition = onlyIf('#version = :version', version);
      await conditionally(table.dynamo.send(new DeleteItemCommand({ ...condition, Key: keyOf(name) })));
    },
  };
}
