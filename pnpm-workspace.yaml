# Ax's install script overwrites skills in .claude/skills. Newer pnpm reads this file and not .npmrc.
ignoreScripts: true
packages: ["."]
