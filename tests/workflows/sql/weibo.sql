CREATE TABLE weibo AS SELECT * FROM read_weibo(input('weibo/weibo.json'));

COPY (
  SELECT count(*) AS posts, count(DISTINCT userId) AS users, count(pic_list[1]) AS with_pictures,
    count(DISTINCT CASE WHEN contains(lower(source), 'iphone') THEN userId END) AS iphone_users
  FROM weibo
) TO 'totals.csv';

COPY (SELECT userId, count(*) AS posts FROM weibo GROUP BY 1) TO 'posts_per_user.csv';

COPY (
  SELECT userId, sum(reportCount) AS reposts FROM weibo GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3
) TO 'most_reposted_users.csv';

COPY (
  SELECT weiboId, content, praiseCount + reportCount AS score FROM weibo ORDER BY 3 DESC, 1 LIMIT 10
) TO 'top_posts.csv';
