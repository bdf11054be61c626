//! The usual ways to read and write in each language, and the first things that textbooks teach. Where few of a class
//! use a language, they would seem rare.

use crate::model::LanguageId;

pub fn programs(language: LanguageId) -> impl Iterator<Item = &'static str> {
    let programs: &[&str] = match language.built_in_name().unwrap_or_default() {
        "c" | "cpp" => &[C_AND_CPP, WITH_BRACES],
        "csharp" => &[CSHARP, WITH_BRACES],
        "go" => &[GO],
        "java" => &[JAVA, WITH_BRACES],
        "javascript" => &[JAVASCRIPT, WITH_BRACES],
        "pascal" => &[PASCAL],
        "php" => &[PHP],
        "python" => &[PYTHON, PYTHON_WITH_MAP, PYTHON_TEXTBOOK],
        "rust" => &[RUST],
        _ => &[],
    };
    programs.iter().copied()
}

/// It need not parse in each language, since only its tokens are used.
const WITH_BRACES: &str = r#"
class P { void f() { int m = v[0]; for (int i = 1; i < n; i++) if (v[i] > m) m = v[i]; int s = 0;
  for (int j = 0; j < n; j++) if (v[j] < m) m = v[j]; for (int k = 1; k <= n; k++) s += v[k];
  for (int x : v) if (x > m) m = x; int d = abs(a - b) + abs(c - e); d = Math.abs(a - b) + Math.abs(c - e);
  if (d % 2 == 0) s++; else if (d % 2 == 1) s = s + d; if ((abs(a - b) + abs(c - e)) % 2 != 0) s = 0; } }
"#;

const PYTHON_TEXTBOOK: &str = r#"
m = v[0]
s = 0
for x in v:
    if x > m:
        m = x
    s += x
for i in range(1, n + 1):
    s = s + v[i]
d = abs(a - b) + abs(c - e)
if d % 2 == 0:
    print('')
elif (abs(a - b) + abs(c - e)) % 2 == 1:
    print('')
else:
    print(m)
"#;

const C_AND_CPP: &str = r#"
int main(void) { int a, b, c, d; scanf("", &a, &b, &c, &d); printf("", a); puts(""); return 0; }
int main(int n, char **w) { FILE *f = fopen("", ""); FILE *g = fopen("", ""); int a, b, c;
  fscanf(f, "", &a, &b, &c); fprintf(g, "", a); fclose(f); fclose(g); return 0; }
int main() { freopen("", "", stdin); freopen("", "", stdout); ios::sync_with_stdio(false); cin.tie(nullptr);
  cin.tie(0); int a, b, c, d; cin >> a >> b >> c >> d; cout << "" << endl; std::cin >> a >> b >> c;
  std::cout << "" << std::endl; ifstream in(""); ofstream out(""); int e, f; in >> e >> f;
  for (int i = 0; i < n; i++) cin >> v[i]; if (a == 1) cout << "" << endl; else cout << "" << endl;
  if (a == 0) printf(""); else printf("");
  for (int j = 0; j < m; ++j) scanf("", &v[j]); return 0; }
"#;

const CSHARP: &str = r#"
class P { static void Main(string[] args) { string[] w = Console.ReadLine().Split(' '); int a = int.Parse(w[0]);
  int b = int.Parse(w[1]); int c = int.Parse(w[2]); int d = int.Parse(w[3]); int e = int.Parse(w[4]);
  int f = int.Parse(w[5]); int n = Convert.ToInt32(Console.ReadLine()); Console.WriteLine(""); Console.Write(a);
  var v = File.ReadAllText("").Split().Select(long.Parse).ToArray(); File.WriteAllText("", "");
  for (int i = 0; i < n; i++) Console.WriteLine(v[i]); } }
"#;

const GO: &str = r#"
func main() { in := bufio.NewReader(os.Stdin); out := bufio.NewWriter(os.Stdout); defer out.Flush()
  var a, b, c, d int; fmt.Scan(&a, &b, &c, &d); fmt.Fscan(in, &a, &b); fmt.Println(""); fmt.Fprintln(out, a)
  for i := 0; i < n; i++ { fmt.Scan(&v[i]) } }
"#;

const JAVA: &str = r#"
class P { public static void main(String[] args) { Scanner s = new Scanner(System.in); int a = s.nextInt();
  int b = s.nextInt(); int c = s.nextInt(), d = s.nextInt(); long e = s.nextLong(); long f = s.nextLong(), g = s.nextLong();
  System.out.print(""); double h = s.nextDouble(); System.out.println("" + a); System.out.println(""); s.close();
  Scanner t = new Scanner(new File("")); PrintWriter o = new PrintWriter(new FileWriter("")); o.println(""); o.close();
  BufferedReader r = new BufferedReader(new InputStreamReader(System.in));
  StringTokenizer k = new StringTokenizer(r.readLine()); int l = Integer.parseInt(k.nextToken());
  int m = Integer.parseInt(k.nextToken()); String[] w = r.readLine().trim().split(""); int[] v = new int[n];
  for (int i = 0; i < n; i++) v[i] = s.nextInt(); long[] u = new long[n]; u[a] = s.nextLong(); System.out.println(a);
  if (a == 0) System.out.println(""); else System.out.println(""); } }
"#;

const JAVASCRIPT: &str = r#"
const fs = require(''); const [a, b, c, d] = fs.readFileSync(0, '').trim().split('').map(Number);
const v = require('').readFileSync('', '').split(''); console.log(''); fs.writeFileSync('', '');
for (let i = 0; i < n; i++) console.log(v[i]);
"#;

const PASCAL: &str = r#"
program p; var a, b, c, d: longint; e, f: int64; begin assign(input, ''); reset(input); assign(output, '');
  rewrite(output); readln(a, b, c, d); read(e, f); writeln(''); close(input); close(output);
  for i := 1 to n do read(v[i]) end.
"#;

const PHP: &str = r#"<?php
[$a, $b, $c, $d] = array_map('', explode('', trim(fgets(STDIN)))); fscanf(STDIN, '', $a, $b, $c);
$t = file_get_contents(''); file_put_contents('', ''); echo ''; for ($i = 0; $i < $n; $i++) echo $v[$i];
"#;

// Whether `int` counts as the library's depends on whether it is only ever called.
const PYTHON: &str = r#"
n = int(input())
m = int(input(''))
a, b, c, d = [int(x) for x in input().split()]
v = [int(x) for x in open('').read().split()]
print('')
"#;

const PYTHON_WITH_MAP: &str = r#"
def main():
    n = int(input())
    a, b, c, d = map(int, input().split())
    v = list(map(int, sys.stdin.readline().split()))
    e, f, g = map(int, sys.stdin.read().split())
    with open('') as i:
        h, j, k = map(int, i.readline().strip().split())
    with open('', '') as o:
        o.write('')
    for x in range(n):
        print('')
if __name__ == '':
    main()
"#;

const RUST: &str = r#"
fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();
  io::stdin().read_to_string(&mut s).unwrap(); let t = std::fs::read_to_string("").unwrap();
  let v: Vec<i64> = s.trim().split_whitespace().map(|x| x.parse().unwrap()).collect();
  let w: Vec<i64> = t.split_whitespace().map(|x| x.parse::<i64>().unwrap()).collect(); println!("", v[0]); }
"#;
