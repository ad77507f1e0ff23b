id: where-is-my-parcel
persona: A commuter who is waiting for a parcel.
opening_utterance: where is my parcel
facts: { parcel_number: 88213 }
goal:
  checker: { name: must_state, details: Friday }
