"""The users of every judged site. Run as a program, it prints each with its group."""

GROUP_OF = {
    "ana": "physics",
    "amy": "physics",
    "ben": "chemistry",
    "cleo": "science",
    "dev": None,
    "eve": None,
    "fay": None,
}


def account_of(user):
    return GROUP_OF[user] or "guests"


def is_member(user, entry):
    """Whether an owner or a guarantee of the policy names the user."""
    return (
        user in entry.get("users", ())
        or GROUP_OF[user] in entry.get("groups", ())
        or account_of(user) in entry.get("accounts", ())
    )


if __name__ == "__main__":
    for name, group in GROUP_OF.items():
        print(name, group or "")
