// The first pattern that matches wins, so the more specific requests come first.
const REQUESTS = {
  person: /\b(human|real person|a person|manager|supervisor|someone|una persona|mitarbeiter)\b/i,
  refund: /\b(refund\w*|money back|reembolso|erstatt\w+|geld zurück)/i,
  replace: /\b(replace\w*|broken|cracked|damaged|rot[oa]|kaputt|ersatz)\b/i,
  cancel: /\b(cancel\w*|anular|stornier\w+)/i,
  address: /\b(address|moved|redirect|dirección|adresse)/i,
  invoice: /\b(invoice|receipt|factura|rechnung)\b/i,
  returns: /\b(returns?|send (it|things|something) back|devol\w+|rückgabe)\b/i,
  track: /\b(where|when|track\w*|arriv\w+|status|late|dónde|cuándo|llega\w*|wann|wo)\b/i,
};

export type Request = keyof typeof REQUESTS;
export type Language = 'en' | 'es' | 'de';

export interface Details {
  request?: Request;
  language?: Language;
  orderNumber?: string;
  postcode?: string;
  street?: string;
}

function languageOf(message: string): Language | undefined {
  if (/[¿¡ñ]|\b(hola|pedido|quiero|gracias)\b/i.test(message)) return 'es';
  if (/\b(ich|meine?|bestellung|bitte|guten)\b/i.test(message)) return 'de';
  return undefined;
}

/** What one message says. */
export function understand(message: string): Details {
  const digits = /\b(?:K[- ]?|order (?:number )?(?:is )?#?)(\d{4})\b/i.exec(message)?.[1];
  return {
    request: (Object.keys(REQUESTS) as Request[]).find((request) => REQUESTS[request].test(message)),
    language: languageOf(message),
    orderNumber: digits && `K-${digits}`,
    postcode: /\b\d{5}\b/.exec(message)?.[0],
    street: /\b\d{1,3},? (?:rue|via|calle) [\p{L} ]+|\b\d{1,3} [\p{L} ]+ (?:street|road|lane|avenue)\b/iu.exec(
      message,
    )?.[0],
  };
}
