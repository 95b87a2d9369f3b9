/** The stated limits. docs/workflow-reference.md lists them. */
export const MAX_NODES = 2_000_000;
export const MAX_FILE_BYTES = 32 * 2 ** 20;
export const MAX_SCRIPT_BYTES = 2 ** 20;
export const MAX_SHEET_BYTES = 256 * 2 ** 20;
export const MAX_NESTING = 32;
export const MAX_ALIASES = 200_000;
/** Of a document with its aliases written out. */
export const MAX_DOCUMENT_VALUES = 5_000_000;
export const MAX_DOCUMENT_CHARACTERS = 128 * 2 ** 20;
export const MAX_NAME_LENGTH = 200;
/** A key often names a file, and this is what filesystems allow. */
export const MAX_KEY_LENGTH = 255;
/** Linux refuses to start a program with an environment entry of 128 KiB, name included. */
export const MAX_VALUE_BYTES = 127 * 2 ** 10;
