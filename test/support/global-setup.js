export default async function setUp() {
  if (!process.env.TEST_DATABASE_URL) throw new Error('Set TEST_DATABASE_URL.');
}
