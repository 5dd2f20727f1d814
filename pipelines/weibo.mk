# Weibo: who posts, who is reposted, and the best-liked posts.

WEIBO := $(DATA)/weibo/weibo.json
POSTS := $(OUT)/weibo/_work/posts.csv
POSTERS := $(OUT)/weibo/_work/posters.csv

weibo: $(call results,weibo,totals posts_per_user most_reposted_users top_posts) ## Weibo's posts and posters

# The JSON is parsed once, for the few fields that the tables need.
define weibo/_work/posts.csv
$(jsonfields) -a '$$.weiboId as weiboId, $$.userId as userId, $$.source as source, $$.content as content,
    $$.pic_list[0] as picture, $$.praiseCount as praiseCount, $$.reportCount as reportCount'
    --types 'picture string' $(WEIBO) -o $@
endef

define weibo/_work/posters.csv
$(csvgroup) --types 'reportCount bigint, picture string' -g userId -a "count(*) as posts, sum(reportCount) as reposts,
    count(picture) as with_pictures, count_if(lower(source) like '%iphone%') as from_iphone"
    $(POSTS) -o $@
endef

define weibo/totals.csv
$(csvgroup) -a 'nvl(sum(posts), 0) as posts, count(userId) as users, nvl(sum(with_pictures), 0) as with_pictures,
    count_if(from_iphone > 0 and present(userId)) as iphone_users' $(POSTERS) -o $@
endef

define weibo/posts_per_user.csv
$(csvcat) -s userId,posts $(POSTERS) -o $@
endef

define weibo/most_reposted_users.csv
$(csvtopn) --types 'userId string' -n 3 --by 'reposts desc, userId' -s userId,reposts $(POSTERS) -o $@
endef

define weibo/top_posts.csv
$(csvtopn) --types 'weiboId string, praiseCount bigint, reportCount bigint'
    -n 10 --by 'praiseCount + reportCount desc, weiboId' $(POSTS) |
$(BIN)/extfields -a 'praiseCount + reportCount as score' -s weiboId,content,score -o $@
endef
