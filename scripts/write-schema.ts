/** Regenerates the JSON Schema that editors use. A test fails when the committed one is out of date. */
import { writeFileSync } from 'node:fs';
import { editorSchema } from '../src/config/editor-schema.js';

writeFileSync(
  new URL('../../config/watchctl.schema.json', import.meta.url),
  `${JSON.stringify(await editorSchema(), null, 2)}\n`,
);
