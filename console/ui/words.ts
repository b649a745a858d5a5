const numbers = new Intl.NumberFormat('en');

export const number = (value: number) => numbers.format(value);

export const count = (value: number, one: string, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const hostOf = (address: string) => URL.parse(address)?.host ?? address;

const amounts = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

export const dollars = (value: number) => amounts.format(value);
