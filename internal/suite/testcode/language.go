package testcode

import (
	"path"
	"strings"
)

// A wordSet is words with single spaces between them. Unlike a map, it costs nothing at start-up.
type wordSet string

func (set wordSet) has(word string) bool {
	for at := 0; word != ""; at++ {
		found := strings.Index(string(set[at:]), word)
		if found < 0 {
			return false
		}
		at += found
		if end := at + len(word); (at == 0 || set[at-1] == ' ') && (end == len(set) || set[end] == ' ') {
			return true
		}
	}
	return false
}

// A syntax names a language, for the few rules that no table can state.
type syntax uint8

const (
	python syntax = iota
	javascript
	golang
	rust
	java
	kotlin
	ruby
)

// A language is the table that fits the reader to one language.
type language struct {
	syntax syntax

	hashComments   bool // comments start with #, and not with // or /*
	nestedComments bool
	endsAtLine     bool     // a line break can end a statement
	endsAtBrace    bool     // so can the brace that closes a block
	keywords       wordSet  // the words after which an operand is expected
	continuations  wordSet  // the words and operators that carry on the statement of the line before
	precedence     []string // the binary operators, from the loosest to the tightest

	imports, functions, classes, variables wordSet // the words that open each kind of declaration
	modifiers                              wordSet // the words that may stand before those
	builtins                               wordSet // the names that need no import, where a rule depends on that
	overloads                              bool    // functions may share a name
	jumpsInExpressions                     bool    // an expression can hold a return
	assignsInExpressions                   bool    // = within brackets assigns, and does not name an argument

	tests, suites wordSet // the calls that declare a test or a group of tests
	setUp         wordSet // the calls, functions, variables and annotations that take effect by themselves
	// In these three, "a.b" is b called on a, ".b" is b called on anything, and "b" is b called alone.
	// "b()" is b called without arguments, and "*b=" overwrites what b points to.
	skips   wordSet // the calls that skip a test or end the run
	mocks   wordSet // the calls that replace what other code does
	focuses wordSet // the calls that make the runner leave out all other tests
}

// The two loosest levels of precedence are the same in all languages.
const (
	assignments  = "= := += -= *= /= %= |= &= ^= <<= **= //= ||= &&= ??= => -> ... ; , return yield lambda throw"
	conditionals = "? : if else unless for"
	products     = "* / % // @"
)

var pythonLanguage = language{
	syntax: python, hashComments: true, endsAtLine: true,
	keywords: "and as assert await del elif else except for from if import in is lambda not or raise return " +
		"while with yield",
	continuations: "elif else except finally",
	precedence: []string{
		assignments + " as", conditionals, "or", "and", "not", "== != < > <= >= in is", "|", "^", "&", "<< >>", "+ -",
		products,
	},
	imports: "import from", functions: "def", classes: "class", modifiers: "async",
	builtins: "abs all any bool bytes callable dict enumerate filter float getattr hasattr hash int isinstance " +
		"issubclass iter len list map max min next open range repr reversed round set sorted str sum tuple type zip " +
		"AssertionError Exception KeyError TypeError ValueError",
	setUp: "setUp tearDown setUpClass tearDownClass asyncSetUp asyncTearDown setUpModule tearDownModule " +
		"setUpTestData setup teardown setup_method teardown_method setup_class teardown_class setup_function " +
		"teardown_function setup_module teardown_module load_tests pytestmark collect_ignore collect_ignore_glob " +
		"__test__ __unittest_skip__ __unittest_expecting_failure__",
	skips: "pytest.skip pytest.xfail pytest.importorskip pytest.exit .applymarker .add_marker .skipTest " +
		".SkipTest SkipTest skip xfail importorskip sys.exit os._exit exit quit SystemExit",
	mocks: "patch mock.patch mocker.patch monkeypatch setattr delattr .setattr .__setattr__ exec " +
		"globals vars() locals() .__globals__",
}

var javascriptLanguage = language{
	syntax: javascript, endsAtLine: true, endsAtBrace: true, assignsInExpressions: true,
	keywords: "as async await case const default delete do else export extends implements import in instanceof " +
		"keyof let new of return satisfies throw typeof var yield",
	continuations: "else catch finally as satisfies in instanceof extends implements of from " +
		". ?. , ? : = => == === != !== < > <= >= + - * / % ** & | ^ << && || ?? += -=",
	precedence: []string{
		assignments, conditionals + " extends", "|| ??", "&&", "|", "^", "&", "== != === !==",
		"< > <= >= in instanceof as satisfies", "<< >> >>>", "+ -", products,
	},
	imports: "import", functions: "function", classes: "class interface enum namespace type",
	variables: "const let var",
	modifiers: "export default async declare abstract static public private protected readonly override",
	builtins:  "assert describe expect it jest test vi Array Date Error JSON Map Math Number Object Promise Set String",
	tests:     "it test specify xit xtest xspecify fit ftest bench",
	suites:    "describe context suite xdescribe xcontext fdescribe",
	setUp: "before after beforeEach afterEach beforeAll afterAll aroundEach aroundAll setup teardown suiteSetup " +
		"suiteTeardown use configure mock doMock unstable_mockModule",
	skips: "this.skip t.skip t.todo ctx.skip context.skip test.skip test.fixme test.fail testInfo.skip skip pending " +
		"process.exit",
	mocks: "jest.mock vi.mock .doMock .spyOn spyOn .stubGlobal .replaceProperty .useFakeTimers expect.extend " +
		"expect.addEqualityTesters mock.method sinon.stub sinon.replace eval Object.assign " +
		"Object.defineProperty Object.defineProperties Reflect.set Reflect.defineProperty",
	focuses: "it.only test.only describe.only context.only suite.only specify.only concurrent.only serial.only " +
		"t.runOnly fit ftest fdescribe",
}

var goLanguage = language{
	syntax: golang, endsAtLine: true, assignsInExpressions: true,
	keywords: "case defer else for go if range return switch",
	precedence: []string{
		assignments + " <-", conditionals, "||", "&&", "== != < > <= >=", "+ - | ^", "* / % << >> & &^",
	},
	imports: "import", functions: "func", classes: "type", variables: "var const",
	builtins: "append cap clear close copy delete error false len make max min new nil panic recover string true",
	tests:    "Run It Specify FIt XIt PIt", suites: "Describe Context When FDescribe FContext XDescribe PDescribe",
	setUp: "init TestMain SetupTest SetupSuite SetupSubTest TearDownTest TearDownSuite TearDownSubTest BeforeTest " +
		"AfterTest BeforeEach AfterEach JustBeforeEach BeforeSuite AfterSuite",
	skips:   "t.Skip b.Skip f.Skip tb.Skip ).Skip Skip .Skipf .SkipNow os.Exit syscall.Exit runtime.Goexit *t=",
	mocks:   ".EXPECT .Setenv flag.Set",
	focuses: "FIt FDescribe FContext FWhen FEntry",
}

var rustLanguage = language{
	syntax: rust, nestedComments: true, endsAtBrace: true, jumpsInExpressions: true, assignsInExpressions: true,
	keywords:      "as else for if in let match move mut return while",
	continuations: "else as in . ? , = => | == != && || + / > < <= >= :",
	precedence: []string{
		assignments, conditionals, ".. ..=", "||", "&&", "== != < > <= >=", "|", "^", "&", "<< >>", "+ -",
		products, "as",
	},
	imports: "use", functions: "fn macro_rules", classes: "mod impl trait struct enum union type crate",
	variables: "let const static", modifiers: "pub async unsafe extern default",
	builtins: "assert assert_eq assert_ne matches panic test vec Err None Ok Some String Vec",
	setUp:    "ctor dtor global_allocator",
	skips:    "process.exit exit", mocks: "panic.set_hook env.set_var",
}

const (
	junitSetUp = "Before After BeforeEach AfterEach BeforeAll AfterAll BeforeClass AfterClass BeforeMethod " +
		"AfterMethod BeforeTest AfterTest BeforeSuite Rule ClassRule RegisterExtension MockBean MockitoBean " +
		"setUp tearDown runTest runBare suite"
	junitSkips = "assumeTrue assumeFalse assumeThat assumeNotNull assumingThat Assume Assumptions abort " +
		"SkipException TestAbortedException AssumptionViolatedException System.exit exitProcess"
	junitMocks = "when .thenReturn .willReturn doReturn doNothing mockStatic .mockStatic every mockkObject mockkStatic"
)

var javaLanguage = language{
	syntax: java, endsAtBrace: true, overloads: true, assignsInExpressions: true,
	keywords:      "assert case do else instanceof new return throw yield",
	continuations: "else catch finally instanceof . , ? :",
	precedence: []string{
		assignments, conditionals, "||", "&&", "|", "^", "&", "== !=", "< > <= >= instanceof", "<< >> >>>",
		"+ -", products,
	},
	imports: "import", classes: "class interface enum record", variables: "var",
	modifiers: "public protected private abstract default static final transient volatile synchronized sealed",
	setUp:     junitSetUp, skips: junitSkips, mocks: junitMocks,
}

var kotlinLanguage = language{
	syntax: kotlin, nestedComments: true, endsAtLine: true, overloads: true, jumpsInExpressions: true,
	keywords:      "as by do else in is return throw to until shouldBe shouldNotBe val var",
	continuations: "else catch finally as by where . ?. ?: , : = -> > && ||",
	precedence: []string{
		assignments, conditionals, "||", "&&", "== != === !==", "< > <= >=", "in is", "?:",
		"to and or xor shl shr ushr until shouldBe", "..", "+ -", products, "as",
	},
	imports: "import", functions: "fun", classes: "class interface object typealias", variables: "val var",
	modifiers: "public protected private internal abstract open final override suspend inline data inner enum " +
		"sealed companion const lateinit operator infix actual annotation value tailrec",
	tests: "test it should xtest xit", suites: "describe context given xdescribe xcontext",
	setUp: junitSetUp + " beforeTest afterTest beforeEach afterEach beforeSpec afterSpec",
	skips: junitSkips, mocks: junitMocks,
}

var rubyLanguage = language{
	syntax: ruby, hashComments: true, endsAtLine: true, jumpsInExpressions: true, assignsInExpressions: true,
	keywords:      "and case elsif if in not or return unless until when while",
	continuations: ". &. else elsif when in rescue ensure",
	precedence: []string{
		assignments, conditionals, "and or", "not", ".. ...", "||", "&&", "== != === =~ !~ <=>", "< > <= >=",
		"| ^", "&", "<< >>", "+ -", products,
	},
	imports: "require require_relative", functions: "def", classes: "class module",
	tests: "it test specify example scenario should its xit xspecify xexample xscenario fit fspecify fexample",
	suites: "describe context feature xdescribe xcontext fdescribe fcontext shared_examples " +
		"shared_examples_for shared_context",
	setUp: "before after around setup teardown let! subject! before_setup after_teardown configure at_exit " +
		"include_context run",
	skips:   "skip pending omit pend exit exit! abort",
	mocks:   "allow allow_any_instance_of expect_any_instance_of receive stub_const .stub .stubs .expects .class_eval",
	focuses: "fit fspecify fexample fdescribe fcontext focus",
}

// languageOf returns the language of a file, or nil if it is not read as code.
func languageOf(file string) *language {
	switch strings.ToLower(path.Ext(file)) {
	case ".py", ".pyi":
		return &pythonLanguage
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return &javascriptLanguage
	case ".go":
		return &goLanguage
	case ".rs":
		return &rustLanguage
	case ".java":
		return &javaLanguage
	case ".kt", ".kts":
		return &kotlinLanguage
	case ".rb", ".rake":
		return &rubyLanguage
	}
	return nil
}

// mayHoldJSX reports whether < can open an element. In plain TypeScript it opens a cast.
func mayHoldJSX(file string) bool {
	return wordSet(".js .jsx .mjs .cjs .tsx").has(strings.ToLower(path.Ext(file)))
}
