"""Words that any request to a programmer may have, and that so say little about its topic."""

COMMON_WORDS = """
able add allow always another app ask avoid back bad base behavior behaviour better between big bit
bitte break bring bug build call case change check clean code come command commit config create
current currently data default different directly doc documentation down drop during easy else end
error even everything example exist expect fail failure feature few file find first fix flag
function give go good handle happen help here idea implement improve include inside issue keep know
last later leave let level like line list little long look lot machen make many maybe mean message
method might module most move much name neu new next nice number off ok old option other out output
own page part pass people place please point possible print problem project put quick read real
really remove replace result return right run same say see seem set show simple simply single small
something start stop support sure switch take tell test thank thing think time today turn type
update user value version want way well whenever whole without work write wrong
"""

#: These say more, but one of them alone is still likely to be shared by chance.
EVERYDAY_WORDS = """
accept access across action address alert amount answer appear apply area argument around array
attribute automatic automatically available away begin behind block body bottom box branch button
carry cause choose class clear click close collect column compare complete condition contain
content context continue control convert copy count cover custom date day define delete depend
describe detail detect dialog directory display edit empty enable entry event exception extra fast
field fill filter finish folder follow form format free full generate global group half hand head
header hide high hold hook host hour image import index information input install instance internal
invalid item job key kind label large late library limit link load local location log low main
manual mark match member menu minute miss mode model month multiple note notice object offer open
order original package pair panel parameter parent path pick plugin position process product
property provide public raise random range rate record reduce release rename report request require
response rest review row rule save schema screen script search second section select send separate
server service session setting share short side size skip slow sort source space split stack
standard state status step store string style summary system table tag target task team text top
total track unit upgrade validate variable view wait warning week window word wrap year
"""

#: In "have we tried caching before?" only one word is the topic.
ASKING_WORDS = """
try attempt already ever anyone anybody someone anything previously earlier versucht probiert jemals
"""
