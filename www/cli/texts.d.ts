// This prefix has webpack inline a file as text, whatever loader its name would otherwise get.

declare module "text.webpack[asset/source]!=!*" {
  const source: string;
  export default source;
}
