export interface Order {
  number: string;
  postcode: string;
  status: 'packing' | 'shipped' | 'delivered';
  /** The day on which it is due, or came. */
  day: string;
  /** In euros. */
  total: number;
}

export const ORDERS: Order[] = [
  { number: 'K-2041', postcode: '01067', status: 'shipped', day: '2026-04-03', total: 64 },
  { number: 'K-2058', postcode: '75011', status: 'packing', day: '2026-04-08', total: 129 },
  { number: 'K-1987', postcode: '20095', status: 'delivered', day: '2026-03-27', total: 38 },
  { number: 'K-2063', postcode: '00184', status: 'packing', day: '2026-04-07', total: 215 },
  { number: 'K-1902', postcode: '69002', status: 'delivered', day: '2026-03-18', total: 480 },
  { number: 'K-2033', postcode: '28012', status: 'shipped', day: '2026-04-02', total: 52 },
  { number: 'K-1995', postcode: '50667', status: 'delivered', day: '2026-03-30', total: 89 },
  { number: 'K-2049', postcode: '33100', status: 'shipped', day: '2026-04-04', total: 73 },
  { number: 'K-1970', postcode: '08003', status: 'delivered', day: '2026-03-25', total: 46 },
];
