import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { TextDecoder } from 'node:util';

/** A response's bytes, with its `Content-Encoding` undone. Some servers compress without being asked. */
export function decompressed(incoming: IncomingMessage): Readable {
  const encoding = incoming.headers['content-encoding']?.toLowerCase();
  if (encoding !== 'gzip' && encoding !== 'deflate' && encoding !== 'br') return incoming;
  const { createBrotliDecompress, createUnzip } = process.getBuiltinModule('node:zlib');
  return incoming.pipe(encoding === 'br' ? createBrotliDecompress() : createUnzip());
}

/** Throws on an unknown charset. With `fatal`, the decoder throws on bytes that are not text in it. */
export function decoderFor(contentType: string | undefined, fatal: boolean): TextDecoder {
  return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType ?? '')?.[1], { fatal });
}
