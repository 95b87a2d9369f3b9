import { GetObjectCommand, HeadObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { Refusal } from '../../refusal.ts';
import { type BusEvent, type Upload, uploadFields } from '../../triggers/fields.ts';
import { quote } from '../../workflow/closest.ts';
import { unlessStatus } from '../errors.ts';
import { clientSettings } from '../settings.ts';

/** The objects that triggers name, each exactly as its event found it. */
export interface Uploads {
  exists(upload: Upload): Promise<boolean>;
  read(upload: Upload): Promise<Uint8Array>;
}

/** A role that may not list a bucket is told 403 for a key that is not there. 400 is for another key's version. */
const NOT_TO_BE_HAD = [400, 403, 404, 412];

export function s3Uploads(RoleArn: string): Uploads {
  const sts = new STSClient(clientSettings());
  const credentials = async () => {
    const { Credentials } = await sts.send(new AssumeRoleCommand({ RoleArn, RoleSessionName: 'headwater-trigger' }));
    const { AccessKeyId = '', SecretAccessKey = '', SessionToken, Expiration } = Credentials ?? {};
    return {
      accessKeyId: AccessKeyId,
      secretAccessKey: SecretAccessKey,
      sessionToken: SessionToken,
      expiration: Expiration,
    };
  };
  const s3 = new S3Client({ ...clientSettings(), credentials });
  const address = ({ bucket, key, etag, version }: Upload) => ({
    Bucket: bucket,
    Key: key,
    VersionId: version,
    IfMatch: `"${etag}"`,
  });
  return {
    exists: async (upload) =>
      Boolean(await unlessStatus(NOT_TO_BE_HAD, s3.send(new HeadObjectCommand(address(upload))))),
    async read(upload) {
      const object = await unlessStatus(NOT_TO_BE_HAD, s3.send(new GetObjectCommand(address(upload))));
      if (!object?.Body) throw new Unreadable(upload);
      return object.Body.transformToByteArray();
    },
  };
}

export class Unreadable extends Refusal {
  constructor(upload: Upload) {
    super({
      cause: `${quote(uploadFields(upload).url)} has been replaced or deleted since, or may not be read`,
      remedy:
        "Upload it again. The bucket's policy, and that of its KMS key, must admit the role in the stack's UploadRole output.",
    });
  }
}

interface ObjectCreated {
  bucket: { name: string };
  object: { key: string; size?: number; etag: string; 'version-id'?: string; sequencer?: string };
}

/** Its key is as the event spells it. */
export function uploadOf({ detail }: BusEvent): Upload {
  const { bucket, object } = detail as ObjectCreated;
  const { key, size = 0, etag, sequencer } = object;
  return { bucket: bucket.name, key, size, etag: etag.replaceAll('"', ''), version: object['version-id'], sequencer };
}
