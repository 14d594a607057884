import * as z from 'zod';
import { text } from '../../bus/protocol/fields.ts';

export function list(help: string): z.ZodDefault<z.ZodArray<z.ZodString>> {
  return z.array(text(), { error: 'must be a list of strings, in square brackets' }).default([]).describe(help);
}
