# Completion for heliograph in fish. The program says what may come next.

function __heliograph_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~/' $HOME/ -- $words[1])
    for line in ($program --complete $words[2..] "$typed" 2>/dev/null)
        switch $line
            case '<files>'
                # For a command that it does not know, fish offers files.
                complete --do-complete "__heliograph_unknown $typed"
            case '<folders>'
                complete --do-complete "__heliograph_unknown $typed" | string match -- '*/'
            case '*'
                printf '%s\n' $line
        end
    end
end

complete --command heliograph --no-files --arguments '(__heliograph_complete)'
