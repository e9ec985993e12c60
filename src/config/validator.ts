import { Ajv, type AnySchema, type ValidateFunction } from 'ajv';
import type { JSONSchema } from 'json-schema-to-ts';

// Loading the meta-schema would cost every start 20 ms; a malformed schema still fails to compile.
const SHARED = {
  verbose: true,
  useDefaults: true,
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  addUsedSchema: false,
} as const;

const AJV = {
  /** For a file that a person wrote. */
  all: new Ajv({ ...SHARED, allErrors: true, code: { optimize: false } }),
  /** For a request, whose sender must not choose how much work it is. */
  first: new Ajv(SHARED),
};

/** The function it returns also fills in the schema's defaults. */
export function compile(schema: JSONSchema, errors: keyof typeof AJV): ValidateFunction {
  return AJV[errors].compile(schema as AnySchema);
}
