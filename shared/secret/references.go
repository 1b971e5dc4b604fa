package secret

// These patterns spot what a template, a shell or a program fills in later. None may let a literal through,
// as in default "pine", nor a password that only starts with a dollar sign.
const (
	variable = `\$\([A-Z_][A-Z0-9_]*\)|\$\{(?:env:)?[A-Za-z_]\w*\}|\$[A-Z][A-Z\d]*(?:_[A-Z]+)+|__[A-Z_]+__|` +
		`\$(?:(?:dex|oidc)\.[\w.]+|(?:[a-z]+-){2,}(?:secret|token))`
	// stored is the place of a secret in a store, as Argo CD and its Vault plugin, Grafana, vals and others spell it.
	stored = `<path:[\w/.-]+(?:#[\w.-]+)+(?: *\| *\w+)*>|\$[a-z]+(?:-[a-z]+)+:[\w.-]*(?i:secret|token|key)|` +
		`\$__(?:file|env|vault)\{[\w/.:-]+\}|\$\{(?:file|vault|secrets):[\w/.:-]+\}|os\.environ/[A-Z][A-Z\d_]*|` +
		`(?:ref\+(?:vault|awssecrets|awsssm|gcpsecrets|azurekeyvault|sops|op)|op)://[\w/.#-]+|` +
		`vault:[a-z][\w/.-]+#[\w.-]+|arn:aws:(?:secretsmanager|ssm):[\w:/.-]+|projects/[a-z\d-]+/secrets/[\w/-]+`
	operand  = `(?:index \S+ "[\w./-]+"|(?:[A-Za-z$]\w*)?\.[\w.-]+)`
	function = `(?:[a-z]\w*|"(?:%s|:)+"|"[a-z]")`
	template = `\$?\{\{-? *(?:` + function + `[ (]+)*` + operand +
		`(?:[ |()]+(?:` + operand + `|` + function + `))*[ )-]*\}\}`
	// An expression calls or indexes a name of several words. Its only texts are the names that it looks up.
	lookup     = `(?:\[["'][A-Za-z_-]+["']\]|\.(?:getenv|environ\.get)\(["'][A-Z_]+["']\))`
	expression = `(?:await )?(?:[a-z]+|JSON)(?:[._][A-Za-z_]+|[A-Z][a-z]+)+(?:\((?:[A-Za-z_.(]*\)+)?|` + lookup + `)` +
		`(?:\.[a-z]+\(\)|` + lookup + `)*|os` + lookup + `|process\.env\.[A-Z_]+|await|None`
)

var (
	// reference takes a whole value: variables and templates with at most names between them, or a file.
	reference = lazily(`^(?:(?:\[\w+\]\s+|Bearer |Basic )?(?:(?:[a-z_]+ ?= ?)?(?:` + variable + `|` + template +
		`)[:\s]*)+|/(?:etc|run|var|opt|mnt)/[a-z\d./_-]*(?:\{\{.*)?|` +
		`[a-z_-]+\.(?:pem|crt|ini|json|txt|ya?ml)|` + stored + `)$`)
	// placeholder takes a part of a text, which may be code, and may run on to the end of its line.
	placeholder = lazily(`^(?:` + variable + `|` + stored + `|` + expression + `|` +
		`\{\{.*|\$\{.*\}|\$\(.*\)|\$\([a-z]+ .*\\|` +
		`\$__\w+\{.*|\$[A-Z_]+|\$\{?[A-Z_]+\}?" .*|(?:f"|\x60)Bearer \$?\{\w+\}["\x60]|` +
		`%s|true|false|null|\{\}?|\[\]?|` + Mask + `.*|\*masked)[,;]?$`)
)
