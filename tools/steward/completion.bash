# shellcheck shell=bash
# bash completion for steward. Options come from its own --help.

_steward() {
  local current=${COMP_WORDS[COMP_CWORD]} commands='nodes reserve config check explain status access import replay simulate report history'
  local word command='' words
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -n $command || " $commands " != *" $word "* ]] || command=$word
  done
  case ${COMP_WORDS[COMP_CWORD - 1]}:$command:$current in
    -f:* | --conf:* | --policy:* | -o:* | --output:* | --html:* | --jobs:* | --against:* | --events:* | --qos:simulate:* | --associations:*)
      mapfile -t COMPREPLY < <(compgen -f -- "$current")
      return
      ;;
    -u:* | --user:*) words=$(compgen -u) ;;
    *:explain:-*) words=$({ "${COMP_WORDS[0]}" explain --help && sbatch --help; } 2>/dev/null | grep -oE -- '--[a-z][a-z0-9-]*') ;;
    *:*:-*) words=$("${COMP_WORDS[0]}" ${command:+"$command"} --help | grep -oE -- '--[a-z][a-z0-9-]*') ;;
    *::*) words=$commands ;;
    *:reserve:*) words='Reservation Users Accounts StartTime Duration NodeCnt Nodes NodeSpec Features MinWeight MaxWeight Flags' ;;
    *:nodes:*) words='weight memory cpus sockets tmpdisk gpus MinWeight MaxWeight lowest highest' ;;
    *) words='' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  [[ $current == -* || ! $command =~ ^(reserve|nodes)$ ]] || compopt -o nospace 2>/dev/null || true
}

complete -F _steward steward
