import type { Language } from './understanding.ts';

const ENGLISH = {
  askRequest: 'I can track, cancel, redirect, replace or refund an order, or send an invoice. Which do you need?',
  askOrder: 'What is your order number?',
  askPostcode: 'To check that it is yours, what is the postcode on the order?',
  askStreet: 'What is the new street address?',
  noMatch: 'I cannot find an order with that number and postcode. Could you check both?',
  handOff: 'I am passing you to a colleague, who will take it from here.',
  returns: 'You can return anything within 30 days of delivery, and the postage is free.',
  due: 'Order {number} will arrive on {day}.',
  delivered: 'Order {number} was delivered on {day}.',
  tooLate: 'Order {number} has left the warehouse, so I cannot change or cancel it. You can return it for free.',
  tooEarly: 'Order {number} has not been delivered yet. It will arrive on {day}.',
  cancel: 'I have cancelled order {number}. You will not be charged.',
  address: 'Order {number} will now be delivered to {street}.',
  refund: 'I have started a refund of EUR {total} for order {number}.',
  replace: 'I am sorry about that. I have ordered a free replacement for order {number}.',
  invoice: 'I have e-mailed you the invoice for order {number}.',
};

export type Phrase = keyof typeof ENGLISH;

export const PHRASES: Record<Language, Record<Phrase, string>> = {
  en: ENGLISH,
  es: {
    askRequest:
      'Puedo localizar, anular, redirigir, reponer o reembolsar un pedido, o enviar la factura. ¿Qué necesita?',
    askOrder: '¿Cuál es su número de pedido?',
    askPostcode: 'Para comprobar que es suyo, ¿cuál es el código postal del pedido?',
    askStreet: '¿Cuál es la nueva dirección?',
    noMatch: 'No encuentro un pedido con ese número y código postal. ¿Puede revisarlos?',
    handOff: 'Le paso con una compañera, que seguirá atendiéndole.',
    returns: 'Puede devolver cualquier artículo en los 30 días siguientes a la entrega, sin gastos de envío.',
    due: 'El pedido {number} llegará el {day}.',
    delivered: 'El pedido {number} se entregó el {day}.',
    tooLate: 'El pedido {number} ya salió del almacén y no puedo cambiarlo ni anularlo. Puede devolverlo gratis.',
    tooEarly: 'El pedido {number} aún no se ha entregado. Llegará el {day}.',
    cancel: 'He anulado el pedido {number}. No se le cobrará.',
    address: 'El pedido {number} se entregará en {street}.',
    refund: 'He iniciado un reembolso de {total} EUR por el pedido {number}.',
    replace: 'Lo siento. He pedido una reposición gratuita del pedido {number}.',
    invoice: 'Le he enviado por correo la factura del pedido {number}.',
  },
  de: {
    askRequest: 'Ich helfe bei Lieferstatus, Storno, Adresse, Ersatz, Erstattung und Rechnung. Was brauchen Sie?',
    askOrder: 'Wie lautet Ihre Bestellnummer?',
    askPostcode: 'Zur Sicherheit: Welche Postleitzahl steht auf der Bestellung?',
    askStreet: 'Wie lautet die neue Anschrift?',
    noMatch: 'Zu dieser Nummer und Postleitzahl finde ich keine Bestellung. Können Sie beides prüfen?',
    handOff: 'Ich verbinde Sie mit einer Kollegin, die Ihnen weiterhilft.',
    returns: 'Sie können alles innerhalb von 30 Tagen nach der Lieferung kostenlos zurückschicken.',
    due: 'Bestellung {number} kommt am {day} an.',
    delivered: 'Bestellung {number} wurde am {day} zugestellt.',
    tooLate: 'Bestellung {number} ist schon versandt und lässt sich nicht mehr ändern. Die Rückgabe ist kostenlos.',
    tooEarly: 'Bestellung {number} ist noch nicht zugestellt. Sie kommt am {day} an.',
    cancel: 'Ich habe Bestellung {number} storniert. Es wird nichts abgebucht.',
    address: 'Bestellung {number} geht jetzt an {street}.',
    refund: 'Ich habe eine Erstattung von {total} EUR für Bestellung {number} veranlasst.',
    replace: 'Das tut mir leid. Ich habe kostenlosen Ersatz für Bestellung {number} bestellt.',
    invoice: 'Ich habe Ihnen die Rechnung zu Bestellung {number} per E-Mail geschickt.',
  },
};
