package layer

import (
	strvals3 "helm.sh/helm/v3/pkg/strvals"
	strvals4 "helm.sh/helm/v4/pkg/strvals"
)

// setParser is one major's parser of the --set flags. They differ: Helm 4 drops a key whose index is never closed,
// where Helm 3 refuses it.
type setParser struct {
	set, setString, setJSON, setLiteral func(text string, tree map[string]any) error

	setFile func(text string, tree map[string]any, read func(path []rune) (any, error)) error
}

func setParserOf(major int) setParser {
	if major == 3 {
		return setParser{
			set: strvals3.ParseInto, setString: strvals3.ParseIntoString,
			setJSON: strvals3.ParseJSON, setLiteral: strvals3.ParseLiteralInto,
			setFile: func(text string, tree map[string]any, read func([]rune) (any, error)) error {
				return strvals3.ParseIntoFile(text, tree, read)
			},
		}
	}
	return setParser{
		set: strvals4.ParseInto, setString: strvals4.ParseIntoString,
		setJSON: strvals4.ParseJSON, setLiteral: strvals4.ParseLiteralInto,
		setFile: func(text string, tree map[string]any, read func([]rune) (any, error)) error {
			return strvals4.ParseIntoFile(text, tree, read)
		},
	}
}
