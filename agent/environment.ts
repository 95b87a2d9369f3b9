/** Every variable from which an AWS SDK takes credentials, or learns where to get them. */
const CREDENTIALS =
  /^AWS_(ACCESS_KEY|SECRET_|SESSION_TOKEN|SECURITY_TOKEN|CREDENTIAL_|BEARER_TOKEN|(DEFAULT_)?PROFILE|SHARED_CREDENTIALS_FILE|CONFIG_FILE|WEB_IDENTITY_|ROLE_|CONTAINER_|ACCOUNT_ID)/;

/** What jobs inherit of the agent's environment. */
export function jobEnvironment(environment: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value === undefined || CREDENTIALS.test(name) ? [] : [[name, value]],
    ),
  );
}
